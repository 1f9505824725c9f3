/* The functions of one dtype. functions.simd.c includes this once for each, after defining:
 *
 *   DTYPE, CODE, Item  its name, its `wb_dtype` and its C type
 *   CONVERT(value)     how any other type becomes an Item
 *   FLOAT_BITS         its width, if it is a float
 *   Wrapping           the unsigned type of its width, if it is an integer
 *
 * Edge cases are as in NumPy: integers wrap, dividing one by zero gives zero, and NaN spreads. */

#define UNARY(name, expression) LOOP(name, Item, Item, 1, expression)
#define BINARY(name, expression) LOOP(name, Item, Item, 2, expression)
#define COMPARISON(name, expression) LOOP(name, uint8_t, Item, 2, expression)

LOOP(from_float32, Item, float, 1, CONVERT(a))
LOOP(from_float64, Item, double, 1, CONVERT(a))
LOOP(from_int64, Item, int64_t, 1, CONVERT(a))
LOOP(from_int8, Item, int8_t, 1, CONVERT(a))
LOOP(from_bool, Item, uint8_t, 1, a != 0)
LOOP(where, Item, uint8_t, 3, a ? b : c)
COMPARISON(equal, a == b)
COMPARISON(not_equal, a != b)
COMPARISON(less, a < b)
COMPARISON(less_equal, a <= b)

#ifdef FLOAT_BITS
#include "tensor/math.typed.h"

/* Takes the sign of the divisor. */
WB_INLINE Item NAME(modulo)(Item a, Item b) {
    Item rest = fmod(a, b);
    return rest == 0 ? copysign((Item)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Consistent with `modulo`, which `floor(a / b)` is not: 1 // 0.1 is 9. */
WB_INLINE Item NAME(quotient)(Item a, Item b) {
    Item rest = fmod(a, b);
    return b == 0 ? a / b : rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
}

BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, (a * b))
BINARY(divide, a / b)
BINARY(floor_divide, NAME(quotient)(a, b))
BINARY(remainder, NAME(modulo)(a, b))
BINARY(power, pow(a, b))
BINARY(maximum, ((a > b) | (a != a)) ? a : b)
BINARY(minimum, ((a < b) | (a != a)) ? a : b)
BINARY(gate, b <= 0 ? 0 : a)
UNARY(negative, -a)
UNARY(absolute, fabs(a))
UNARY(sign, a > 0 ? 1 : a < 0 ? -1 : a)
UNARY(floor, floor(a))
UNARY(ceil, ceil(a))
UNARY(round, rint(a))
UNARY(sqrt, sqrt(a))
/* Written so that NaN passes through, and a diverged run shows it. */
UNARY(relu, a < 0 ? 0 : a)

#define VECTORISED(name) VECTOR_LOOP(name, 1, NAME(vector_##name)(a))
VECTORISED(exp)
VECTORISED(expm1)
VECTORISED(log)
VECTORISED(log1p)
VECTORISED(sin)
VECTORISED(cos)
VECTORISED(tan)
VECTORISED(arcsin)
VECTORISED(arccos)
VECTORISED(arctan)
VECTORISED(sinh)
VECTORISED(cosh)
VECTORISED(tanh)
VECTORISED(sigmoid)
VECTORISED(normal_cdf)
VECTOR_LOOP(gelu, 1, (a * NAME(vector_normal_cdf)(a)))
VECTOR_LOOP(silu, 1, (a * NAME(vector_sigmoid)(a)))
VECTOR_LOOP(softplus, 1, NAME(ramp)(a) + NAME(softplus_excess)(a))
VECTOR_LOOP(logistic_loss, 2, (NAME(ramp)(a) - a * b) + NAME(softplus_excess)(a))
#undef VECTORISED

#else
BINARY(maximum, a > b ? a : b)
BINARY(minimum, a < b ? a : b)
BINARY(bitwise_and, (a & b))
BINARY(bitwise_or, a | b)
BINARY(bitwise_xor, a ^ b)
#endif

#ifdef Wrapping
BINARY(add, (Wrapping)a + (Wrapping)b)
BINARY(subtract, (Wrapping)a - (Wrapping)b)
BINARY(multiply, ((Wrapping)a * (Wrapping)b))
/* The smallest integer over -1 would trap. */
BINARY(floor_divide, b == 0    ? 0
                     : b == -1 ? (Item)(0 - (Wrapping)a)
                               : a / b - (a % b != 0 && (a < 0) != (b < 0)))
BINARY(remainder, b == 0 || b == -1 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0))
UNARY(negative, 0 - (Wrapping)a)
UNARY(absolute, a < 0 ? (Item)(0 - (Wrapping)a) : a)
UNARY(sign, (a > 0) - (a < 0))
#endif

#define FROM(source, dtype) [dtype] = {"from_" #source, NAME(from_##source), CODE, 1, {dtype}}
#define OF_ONE(name)                                                                               \
    {                                                                                              \
        #name, NAME(name), CODE, 1, {                                                              \
            CODE                                                                                   \
        }                                                                                          \
    }
#define OF_TWO(name)                                                                               \
    {                                                                                              \
        #name, NAME(name), CODE, 2, {                                                              \
            CODE, CODE                                                                             \
        }                                                                                          \
    }
#define TEST(name)                                                                                 \
    {                                                                                              \
        #name, NAME(name), WB_BOOL8, 2, {                                                          \
            CODE, CODE                                                                             \
        }                                                                                          \
    }

/* clang-format off */
static const wb_function NAME(functions)[] = {
    FROM(float32, WB_FLOAT32), FROM(float64, WB_FLOAT64), FROM(int64, WB_INT64),
    FROM(bool, WB_BOOL8), FROM(int8, WB_INT8),
    {"where", NAME(where), CODE, 3, {WB_BOOL8, CODE, CODE}},
    TEST(equal), TEST(not_equal), TEST(less), TEST(less_equal), OF_TWO(maximum), OF_TWO(minimum),
#if defined(FLOAT_BITS) || defined(Wrapping)
    OF_TWO(add), OF_TWO(subtract), OF_TWO(multiply), OF_TWO(floor_divide), OF_TWO(remainder),
    OF_ONE(negative), OF_ONE(absolute), OF_ONE(sign),
#endif
#ifdef FLOAT_BITS
    OF_TWO(divide), OF_TWO(power), OF_TWO(gate), OF_TWO(logistic_loss),
    OF_ONE(floor), OF_ONE(ceil), OF_ONE(round), OF_ONE(sqrt),
    OF_ONE(exp), OF_ONE(expm1), OF_ONE(log), OF_ONE(log1p),
    OF_ONE(sin), OF_ONE(cos), OF_ONE(tan), OF_ONE(arcsin), OF_ONE(arccos), OF_ONE(arctan),
    OF_ONE(sinh), OF_ONE(cosh), OF_ONE(tanh), OF_ONE(sigmoid), OF_ONE(normal_cdf),
    OF_ONE(relu), OF_ONE(gelu), OF_ONE(silu), OF_ONE(softplus),
#else
    OF_TWO(bitwise_and), OF_TWO(bitwise_or), OF_TWO(bitwise_xor),
#endif
};
/* clang-format on */

#undef FROM
#undef OF_ONE
#undef OF_TWO
#undef TEST
#undef UNARY
#undef BINARY
#undef COMPARISON
#undef DTYPE
#undef CODE
#undef Item
#undef CONVERT
#undef FLOAT_BITS
#undef Wrapping
