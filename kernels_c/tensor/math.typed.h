/* Elementary functions of whole vectors, for the float type `Item` that is FLOAT_BITS wide.
 *
 * Each reduces its argument to a short range and sums a series there, with no branch. Results are
 * within a few units in the last place, and subnormals, infinities and NaN are honoured. */
#include <float.h>
#include <string.h>

#if FLOAT_BITS == 32
#define BY_WIDTH(narrow, wide) narrow
#else
#define BY_WIDTH(narrow, wide) wide
#endif

#define Vector NAME(vector)
#define Bits NAME(bits)
#define Word BY_WIDTH(uint32_t, uint64_t)
#define LANES WB_LANES(Item)
#define MANTISSA BY_WIDTH(23, 52)
#define BIAS BY_WIDTH(127, 1023)
#define SIGN ((Word)1 << (FLOAT_BITS - 1))

/* Adding this rounds to a whole number, and leaves that number in the low bits. */
#define ROUNDER BY_WIDTH(0x1.8p23f, 0x1.8p52)

/* The first part is so short that its product with an exponent is exact. */
#define LN2_HIGH BY_WIDTH(0x1.62ep-1f, 0x1.62e42fefp-1)
#define LN2_LOW BY_WIDTH(0x1.0bfbe8p-15f, 0x1.473de6af278edp-34)

#define SPLAT(value) ((Item)(value) - (Vector){0})
#define PICK(condition, yes, no) NAME(pick)((Bits)(condition), yes, no)

typedef WB_VECTOR(Item) Vector;
typedef WB_VECTOR(Word) Bits;

/* Lanes past the `available` items are zero. */
WB_INLINE Vector NAME(load)(const Item *items, int64_t available) {
    if (available >= LANES) {
        return *(const Vector *)items;
    }
    Item padded[LANES] = {0};
    memcpy(padded, items, (size_t)available * sizeof(Item));
    return *(const Vector *)padded;
}

WB_INLINE void NAME(store)(Item *items, int64_t available, Vector values) {
    if (available >= LANES) {
        *(Vector *)items = values;
        return;
    }
    Item padded[LANES];
    *(Vector *)padded = values;
    memcpy(items, padded, (size_t)available * sizeof(Item));
}

WB_INLINE Vector NAME(pick)(Bits mask, Vector yes, Vector no) {
    return (Vector)((mask & (Bits)yes) | (~mask & (Bits)no));
}

WB_INLINE Vector NAME(magnitude)(Vector x) {
    return (Vector)((Bits)x & ~SIGN);
}

WB_INLINE Vector NAME(with_sign_of)(Vector x, Vector magnitude) {
    return (Vector)(((Bits)x & SIGN) | ((Bits)magnitude & ~SIGN));
}

WB_INLINE Vector NAME(clamp)(Vector x, Item low, Item high) {
    return PICK(x < low, SPLAT(low), PICK(x > high, SPLAT(high), x));
}

WB_INLINE Vector NAME(ramp)(Vector x) {
    return PICK(x < 0, SPLAT(0), x);
}

WB_INLINE Vector NAME(root)(Vector x) {
    Item lanes[LANES];
    *(Vector *)lanes = x;
    for (int lane = 0; lane < LANES; lane++) {
        lanes[lane] = sqrt(lanes[lane]);
    }
    return *(Vector *)lanes;
}

WB_INLINE Vector NAME(nearest_whole)(Vector x) {
    return (x + ROUNDER) - ROUNDER;
}

WB_INLINE Vector NAME(power_of_two)(Vector whole) {
    return (Vector)((Bits)(whole + (ROUNDER + BIAS)) << MANTISSA);
}

/* The sum of `coefficients[term * stride] * x^term`, by Horner's rule. */
WB_INLINE Vector NAME(series)(Vector x, const Item *coefficients, int stride, int terms) {
    Vector sum = SPLAT(coefficients[(terms - 1) * stride]);
#pragma GCC unroll 24
    for (int term = terms - 2; term >= 0; term--) {
        sum = sum * x + coefficients[term * stride];
    }
    return sum;
}

/* clang-format off */
static const Item NAME(inverse_factorials)[] = {
    1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
    1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800, 1. / 87178291200,
    1. / 1307674368000, 1. / 20922789888000, 1. / 355687428096000,
};

static const Item NAME(inverse_odds)[] = {
    1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13, 1. / 15, 1. / 17, 1. / 19, 1. / 21,
    1. / 23, 1. / 25, 1. / 27, 1. / 29, 1. / 31, 1. / 33, 1. / 35, 1. / 37, 1. / 39,
};

/* A Chebyshev fit; see `vector_normal_cdf`. */
static const Item NAME(normal_tail)[] = {
#if FLOAT_BITS == 32
    0.188821282, 0.151974149, 0.0967843899, 0.0466310461, 0.0150988284, 0.00188031388,
    -0.000869049115, -0.00039393802, 3.23350308e-05, 4.06540789e-05,
#else
    0.18882128260393785, 0.15197416049297302, 0.09678435018555673, 0.04663046448991294,
    0.01509914372258702, 0.0018850472417491558, -0.0008699230891126944, -0.0004077046156947422,
    3.333605188788428e-05, 5.777374668713712e-05, -4.769171283300536e-07, -8.78624703290086e-06,
    1.7864506480482754e-07, 1.480322355528757e-06, -1.5622854202251649e-07, -2.560592247141351e-07,
    6.617114031617589e-08, 3.979109847948726e-08, -1.9686736076177096e-08, -4.3547812948647285e-09,
    4.012985628570631e-09, 1.0443709631083569e-10, -4.214620484319719e-10, 3.7341198774887576e-11,
#endif
};

/* Half of pi, in parts whose products with a count of quarter turns are exact (Cody and Waite). */
static const Item NAME(quarter_turn)[] = {
#if FLOAT_BITS == 32
    0x1.92p+0, 0x1.fb4p-12, 0x1.444p-24, 0x1.68cp-39, 0x1.1a6264p-54,
#else
    0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104,
#endif
};
/* clang-format on */

/* Gives `p` and `twos` such that exp(x) is (1 + p) 2^twos. */
WB_INLINE Vector NAME(split_exp)(Vector x, Vector *twos) {
    *twos = NAME(nearest_whole)(x * (Item)M_LOG2E);
    Vector rest = (x - *twos * LN2_HIGH) - *twos * LN2_LOW;
    return rest +
           rest * rest * NAME(series)(rest, NAME(inverse_factorials) + 2, 1, BY_WIDTH(6, 12));
}

/* Scaling in two halves reaches the subnormals and infinity. */
WB_INLINE Vector NAME(vector_exp)(Vector x) {
    Vector twos;
    Vector p = NAME(split_exp)(NAME(clamp)(x, BY_WIDTH(-110, -760), BY_WIDTH(89, 710)), &twos);
    Vector half = NAME(nearest_whole)(twos * (Item)0.5);
    return (1 + p) * NAME(power_of_two)(half) * NAME(power_of_two)(twos - half);
}

WB_INLINE Vector NAME(vector_expm1)(Vector x) {
    Vector twos;
    Vector p = NAME(split_exp)(NAME(clamp)(x, -40, BY_WIDTH(89, 710)), &twos);
    Vector half_scale = NAME(power_of_two)(twos - 1);
    return PICK(twos == 0, p, 2 * (half_scale * p + (half_scale - (Item)0.5)));
}

/* With x as (1 + f) 2^twos and 1 + f within a factor of root two of one, log(1 + f) is twice the
 * inverse hyperbolic tangent of f / (2 + f). */
WB_INLINE Vector NAME(vector_log)(Vector x) {
    const Item whole_bits = (Item)((Word)1 << MANTISSA);
    Bits is_subnormal = (Bits)(x < BY_WIDTH(FLT_MIN, DBL_MIN));
    Bits root_half = (Bits)SPLAT(M_SQRT1_2);
    Bits bits = (Bits)PICK(is_subnormal, x * whole_bits, x) + ((Bits)SPLAT(1) - root_half);
    Vector twos = (Vector)((bits >> MANTISSA) | (Bits)SPLAT(whole_bits)) - whole_bits;
    twos -= PICK(is_subnormal, SPLAT(BIAS + MANTISSA), SPLAT(BIAS));
    Vector f = (Vector)((bits & (((Word)1 << MANTISSA) - 1)) + root_half) - 1;
    Vector s = f / (2 + f);
    Vector excess = 2 * s * s * NAME(series)(s * s, NAME(inverse_odds), 1, BY_WIDTH(4, 10));
    Vector result = twos * LN2_HIGH + (f - (s * (f - excess) - twos * LN2_LOW));
    Vector special = PICK(x == 0, SPLAT(-INFINITY), PICK(x > 0, x, SPLAT(NAN)));
    return PICK((x > 0) & (x < (Item)INFINITY), result, special);
}

/* The correction is what rounding 1 + x lost. */
WB_INLINE Vector NAME(vector_log1p)(Vector x) {
    Vector sum = 1 + x;
    Vector correction = (x - (sum - 1)) / sum;
    return NAME(vector_log)(sum) + PICK(correction == correction, correction, SPLAT(0));
}

/* The sine of x plus `shift` quarter turns. Far out, the reduction needs the C library's care. */
WB_INLINE Vector NAME(shifted_sine)(Vector x, Word shift) {
    const int parts = sizeof NAME(quarter_turn) / sizeof(Item);
    const Item *factorials = NAME(inverse_factorials);
    Vector rounded = x * (Item)M_2_PI + ROUNDER;
    Vector r = x;
    for (int part = 0; part < parts; part++) {
        r -= (rounded - ROUNDER) * NAME(quarter_turn)[part];
    }
    Vector z = -r * r;
    Vector sine = r + r * z * NAME(series)(z, factorials + 3, 2, BY_WIDTH(4, 8));
    Vector cosine = NAME(series)(z, factorials, 2, BY_WIDTH(6, 9));
    Bits quadrant = (Bits)rounded + shift;
    Bits flip = (quadrant << (FLOAT_BITS - 2)) & SIGN;
    Vector result = (Vector)((Bits)PICK(0 - (quadrant & 1), cosine, sine) ^ flip);
    Bits is_far = (Bits)(NAME(magnitude)(x) > (Item)BY_WIDTH(6000, 1e6));
    Word any_far = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any_far |= is_far[lane];
    }
    for (int lane = 0; any_far && lane < LANES; lane++) {
        result[lane] = !is_far[lane] ? result[lane] : shift ? cos(x[lane]) : sin(x[lane]);
    }
    return result;
}

WB_INLINE Vector NAME(vector_sin)(Vector x) {
    return NAME(shifted_sine)(x, 0);
}

WB_INLINE Vector NAME(vector_cos)(Vector x) {
    return NAME(shifted_sine)(x, 1);
}

WB_INLINE Vector NAME(vector_tan)(Vector x) {
    return NAME(vector_sin)(x) / NAME(vector_cos)(x);
}

/* Measures the angle from the nearest eighth of a turn. */
WB_INLINE Vector NAME(vector_arctan)(Vector x) {
    Vector a = NAME(magnitude)(x);
    Bits is_steep = (Bits)(a > (Item)(M_SQRT2 + 1));
    Bits is_flat = (Bits)(a < (Item)(M_SQRT2 - 1));
    Vector rise = PICK(is_steep, SPLAT(-1), PICK(is_flat, a, a - 1));
    Vector t = rise / PICK(is_steep, a, PICK(is_flat, SPLAT(1), a + 1));
    Vector z = -t * t;
    Vector angle = t + t * z * NAME(series)(z, NAME(inverse_odds), 1, BY_WIDTH(8, 19));
    Vector start = PICK(is_steep, SPLAT(M_PI_2), PICK(is_flat, SPLAT(0), SPLAT(M_PI_4)));
    return NAME(with_sign_of)(x, start + angle);
}

WB_INLINE Vector NAME(vector_arcsin)(Vector x) {
    return NAME(vector_arctan)(x / NAME(root)((1 - x) * (1 + x)));
}

WB_INLINE Vector NAME(vector_arccos)(Vector x) {
    return 2 * NAME(vector_arctan)(NAME(root)((1 - x) / (1 + x)));
}

/* Squaring exp(|x| / 2) keeps these finite for as long as their values are. */
WB_INLINE Vector NAME(vector_cosh)(Vector x) {
    Vector root = NAME(vector_exp)(NAME(magnitude)(x) * (Item)0.5);
    return (Item)0.5 * root * root + (Item)0.5 / (root * root);
}

WB_INLINE Vector NAME(vector_sinh)(Vector x) {
    Vector a = NAME(magnitude)(x);
    Vector e = NAME(vector_expm1)(PICK(a > 40, a * (Item)0.5, a));
    Vector large = (Item)0.5 * (e + 1) * (e + 1);
    return NAME(with_sign_of)(x, PICK(a > 40, large, (Item)0.5 * (e + e / (e + 1))));
}

WB_INLINE Vector NAME(vector_tanh)(Vector x) {
    Vector e = NAME(vector_expm1)(-2 * NAME(magnitude)(x));
    return NAME(with_sign_of)(x, e / (e + 2));
}

WB_INLINE Vector NAME(vector_sigmoid)(Vector x) {
    Vector e = NAME(vector_exp)(-NAME(magnitude)(x));
    return PICK(x < 0, e, SPLAT(1)) / (1 + e);
}

/* How far log(1 + exp(x)) lies above max(x, 0). */
WB_INLINE Vector NAME(softplus_excess)(Vector x) {
    return NAME(vector_log1p)(NAME(vector_exp)(-NAME(magnitude)(x)));
}

/* The tail beyond a is exp(-a^2 / 2) t P(2t - 1), with t = 4 / (4 + a) and P a polynomial. Rounding
 * a^2 costs about that many units in the last place. */
WB_INLINE Vector NAME(vector_normal_cdf)(Vector x) {
    const int terms = sizeof NAME(normal_tail) / sizeof(Item);
    Vector t = 4 / (4 + NAME(magnitude)(x));
    Vector tail = t * NAME(series)(2 * t - 1, NAME(normal_tail), 1, terms);
    tail *= NAME(vector_exp)((Item)-0.5 * x * x);
    return PICK(x < 0, tail, 1 - tail);
}

#undef BY_WIDTH
#undef Vector
#undef Bits
#undef Word
#undef LANES
#undef MANTISSA
#undef BIAS
#undef SIGN
#undef ROUNDER
#undef LN2_HIGH
#undef LN2_LOW
#undef SPLAT
#undef PICK
