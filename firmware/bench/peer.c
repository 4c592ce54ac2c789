/* What a firmware engineer would build from CMSIS-DSP, and one update in plain C. */
#include "dsp/basic_math_functions.h"
#include "dsp/matrix_functions.h"

enum { TOP = 10, MAX_ITEMS = 2048, MAX_RANK = 32 };

/* One person's query. Tables and weights come ready quantised, and biases in a score's units. */
typedef struct {
    const void *table, *weights;
    const int32_t *biases;
    const uint16_t *rated;
    uint32_t rated_count, items, rank;
    uint16_t best[TOP];
} Query;

static int is_rated(const Query *query, uint16_t item) {
    uint32_t low = 0, high = query->rated_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (query->rated[middle] < item) low = middle + 1; else high = middle;
    }
    return low < query->rated_count && query->rated[low] == item;
}

static int32_t enter(Query *query, int32_t *scores, uint16_t item, int32_t score) {
    if (!is_rated(query, item)) {
        int place = TOP - 1;
        for (; place > 0 && scores[place - 1] < score; place--) {
            scores[place] = scores[place - 1];
            query->best[place] = query->best[place - 1];
        }
        scores[place] = score;
        query->best[place] = item;
    }
    return scores[TOP - 1];
}

#define SELECT(dot)                                                   \
    int32_t scores[TOP], lowest = INT32_MIN;                          \
    const int32_t *biases = query->biases;                            \
    for (int place = 0; place < TOP; place++) scores[place] = lowest; \
    for (uint32_t item = 0, end = query->items; item < end; item++) { \
        int32_t score = (dot) + biases[item];                         \
        if (score > lowest) lowest = enter(query, scores, item, score); \
    }

void top_by_matrix_q15(Query *query) {
    static q15_t dots[MAX_ITEMS];
    arm_matrix_instance_q15 table = {query->items, query->rank, (q15_t *)query->table};
    arm_mat_vec_mult_q15(&table, query->weights, dots);
    SELECT(dots[item])
}

void top_by_matrix_q7(Query *query) {
    static q7_t dots[MAX_ITEMS];
    arm_matrix_instance_q7 table = {query->items, query->rank, (q7_t *)query->table};
    arm_mat_vec_mult_q7(&table, query->weights, dots);
    SELECT(dots[item])
}

void top_by_dots_q7(Query *query) {
    const q7_t *table = query->table, *weights = query->weights;
    uint32_t rank = query->rank;
    q31_t dot;
    SELECT((arm_dot_prod_q7(table + item * rank, weights, rank, &dot), dot))
}

/* Two rows with their biases, and the constants of an update. */
typedef struct {
    float p[MAX_RANK], q[MAX_RANK], user_bias, item_bias, target, keep, gain;
} Update;

static inline float step_biases(Update *update, float dot) {
    float step = update->gain * (update->target - update->user_bias - update->item_bias - dot);
    update->user_bias = update->user_bias * update->keep + step;
    update->item_bias = update->item_bias * update->keep + step;
    return step;
}

void update_by_calls(Update *update, uint32_t rank) {
    float dot, from_p[MAX_RANK], from_q[MAX_RANK];
    arm_dot_prod_f32(update->p, update->q, rank, &dot);
    float step = step_biases(update, dot);
    arm_scale_f32(update->p, step, from_p, rank);
    arm_scale_f32(update->q, step, from_q, rank);
    arm_scale_f32(update->p, update->keep, update->p, rank);
    arm_scale_f32(update->q, update->keep, update->q, rank);
    arm_add_f32(update->p, from_q, update->p, rank);
    arm_add_f32(update->q, from_p, update->q, rank);
}

__STATIC_FORCEINLINE void plain_update(Update *update, const int rank) {
    float dot = 0;
    _Pragma("GCC unroll 32") for (int k = 0; k < rank; k++) dot += update->p[k] * update->q[k];
    float step = step_biases(update, dot), keep = update->keep;
    _Pragma("GCC unroll 32") for (int k = 0; k < rank; k++) {
        float p = update->p[k], q = update->q[k];
        update->p[k] = p * keep + q * step;
        update->q[k] = q * keep + p * step;
    }
}

void update_unrolled(Update *update, uint32_t rank) {
    if (rank == 16) plain_update(update, 16); else plain_update(update, 32);
}
