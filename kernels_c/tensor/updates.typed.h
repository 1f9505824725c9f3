/* The optimizers' loops for the float type `Item`. Each follows PyTorch's order of operations. */

/* The moments of a dead unit decay towards zero, and are dropped before they turn subnormal, which
 * would slow every later step many times over. */
WB_INLINE Item NAME(unless_negligible)(Item moment) {
    return fabs(moment) < SMALLEST_NORMAL * (1 << 24) ? 0 : moment;
}

/* With the momentum of Sutskever and others (2013). */
static void NAME(sgd)(void *const *tensors, int64_t count, const wb_update *step) {
    Item *restrict parameter = tensors[0];
    const Item *restrict gradient = tensors[1];
    Item *restrict velocity = tensors[2];
    const Item penalty = (Item)step->penalty;
    const Item momentum = (Item)step->momentum;
    const Item step_size = (Item)step->step_size;
    const bool nesterov = step->nesterov;
    for (int64_t index = 0; index < count; index++) {
        Item change = gradient[index] + penalty * parameter[index];
        if (velocity) {
            Item speed = momentum * velocity[index] + change;
            velocity[index] = NAME(unless_negligible)(speed);
            change = nesterov ? change + momentum * speed : speed;
        }
        parameter[index] -= step_size * change;
    }
}

/* Algorithm 2 of Loshchilov and Hutter (2019), which has both kinds of weight decay. */
static void NAME(adam)(void *const *tensors, int64_t count, const wb_update *step) {
    Item *restrict parameter = tensors[0];
    const Item *restrict gradient = tensors[1];
    Item *restrict first = tensors[2];
    Item *restrict second = tensors[3];
    const Item first_share = (Item)(1 - step->momentum);
    const Item second_share = (Item)(1 - step->smoothing);
    const Item smoothing = (Item)step->smoothing;
    const Item epsilon = (Item)step->epsilon;
    const Item penalty = (Item)step->penalty;
    const Item shrink = (Item)step->shrink;
    const Item step_size = (Item)step->step_size;
    const Item unbias = (Item)step->unbias;
    for (int64_t index = 0; index < count; index++) {
        Item slope = gradient[index] + penalty * parameter[index];
        Item mean = first[index] + first_share * (slope - first[index]);
        Item square = smoothing * second[index] + second_share * slope * slope;
        Item change = step_size * mean / (sqrt(square) * unbias + epsilon);
        first[index] = NAME(unless_negligible)(mean);
        second[index] = NAME(unless_negligible)(square);
        parameter[index] = parameter[index] * shrink - change;
    }
}

/* Tieleman and Hinton (2012). */
static void NAME(rmsprop)(void *const *tensors, int64_t count, const wb_update *step) {
    Item *restrict parameter = tensors[0];
    const Item *restrict gradient = tensors[1];
    Item *restrict velocity = tensors[2];
    Item *restrict second = tensors[3];
    const Item second_share = (Item)(1 - step->smoothing);
    const Item smoothing = (Item)step->smoothing;
    const Item epsilon = (Item)step->epsilon;
    const Item penalty = (Item)step->penalty;
    const Item momentum = (Item)step->momentum;
    const Item step_size = (Item)step->step_size;
    for (int64_t index = 0; index < count; index++) {
        Item slope = gradient[index] + penalty * parameter[index];
        Item square = smoothing * second[index] + second_share * slope * slope;
        Item change = slope / (sqrt(square) + epsilon);
        second[index] = NAME(unless_negligible)(square);
        if (velocity) {
            change += momentum * velocity[index];
            velocity[index] = NAME(unless_negligible)(change);
        }
        parameter[index] -= step_size * change;
    }
}
