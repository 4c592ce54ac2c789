// What the C interface refuses, and that the header's sizes are enough. tests/cli/from_c.rs runs it.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "picorec.h"
#include MODEL_SOURCE

static int failures;
#define EXPECT(truth) (void)((truth) || (failures++, printf("line %d\n", __LINE__)))
#define BYTES PICOREC_BYTES(2, 4, 4, PICOREC_MODEL_RANK)

static PICOREC_MEMORY(memory, 1 << 20);
static PICOREC_MEMORY(scratch, PICOREC_SHAPING_BYTES(3));
static uint8_t cells[2048];
static int broken;

static int read_cells(void *context, uint32_t offset, void *data, uint32_t bytes) {
    return memcpy(data, (uint8_t *)context + offset, bytes), 0;
}

static int write_cells(void *context, uint32_t offset, const void *data, uint32_t bytes) {
    return broken ? 1 : (memcpy((uint8_t *)context + offset, data, bytes), 0);
}

static int erase_cells(void *context, uint32_t offset, uint32_t bytes) {
    return memset((uint8_t *)context + offset, 0xFF, bytes), 0;
}

static void opening(void) {
    const picorec_size size = {2, 4, 4};
    const size_t bytes = picorec_model_bytes;
    picorec *p;
    EXPECT(picorec_open(NULL, bytes, size, memory, BYTES, &p) == PICOREC_NULL && p == NULL);
    EXPECT(picorec_open(picorec_model, bytes, size, NULL, BYTES, &p) == PICOREC_NULL);
    EXPECT(picorec_open(picorec_model, bytes, size, memory, BYTES, NULL) == PICOREC_NULL);
    EXPECT(picorec_open(picorec_model, bytes, size, (char *)memory + 1, BYTES, &p) == PICOREC_MISALIGNED);
    EXPECT(picorec_open(picorec_model, bytes - 4, size, memory, BYTES, &p) == PICOREC_BAD_IMAGE);
    for (size_t short_by = 256; short_by <= BYTES; short_by++)
        EXPECT(picorec_open(picorec_model, bytes, size, memory, BYTES - short_by, &p) == PICOREC_TOO_SMALL);
    EXPECT(picorec_erase((picorec *)memory, 0) == PICOREC_NOT_OPEN && picorec_erase(NULL, 0) == PICOREC_NULL);
    for (uint32_t n = 1; n < 60; n++) {
        const size_t needed = PICOREC_BYTES(n, n + 1, n - 1, PICOREC_MODEL_RANK);
        EXPECT(picorec_open_int8(picorec_model, bytes, (picorec_size){n, n + 1, n - 1}, memory, needed, &p) == PICOREC_OK);
    }
}

static void profiles(void) {
    picorec_flash flash = {cells, sizeof cells, 512, read_cells, write_cells, erase_cells};
    picorec *p;
    picorec_scored list[3];
    picorec_pick picks[3];
    size_t count;
    uint32_t item, items;
    float rating;
    char name[3];
    EXPECT(picorec_open(picorec_model, picorec_model_bytes, (picorec_size){2, 4, 4}, memory, BYTES, &p) == PICOREC_OK);
    EXPECT(picorec_item_count(p, &items) == PICOREC_OK && items == PICOREC_MODEL_ITEMS);
    EXPECT(picorec_find_item(p, "11", &item) == PICOREC_OK && picorec_find_item(p, "011", &items) == PICOREC_NO_SUCH_ITEM);
    EXPECT(picorec_item_name(p, item, name, 2) == PICOREC_TOO_SMALL);
    EXPECT(picorec_item_name(p, item, name, 3) == PICOREC_OK && !strcmp(name, "11"));
    EXPECT(picorec_observe(p, 2, item, PICOREC_CHOSE, 0, 0) == PICOREC_NO_SUCH_PERSON);
    EXPECT(picorec_observe(p, 0, 65536 + item, PICOREC_CHOSE, 0, 0) == PICOREC_NO_SUCH_ITEM);
    EXPECT(picorec_observe(p, 0, item, 3, 0, 0) == PICOREC_OUT_OF_RANGE);
    EXPECT(picorec_observe(p, 0, item, PICOREC_RATED, NAN, 0) == PICOREC_OUT_OF_RANGE);
    EXPECT(picorec_recommend(p, 0, 0, NULL, 3, &count) == PICOREC_NULL);
    EXPECT(picorec_recommend(p, 0, 0, (void *)((char *)scratch + 1), 3, &count) == PICOREC_MISALIGNED);

    EXPECT(picorec_observe(p, 0, item, PICOREC_CHOSE, 0, 0) == PICOREC_OK && picorec_save(p, &flash) == PICOREC_OK);
    broken = 1;
    EXPECT(picorec_observe(p, 1, item, PICOREC_CHOSE, 0, 0) == PICOREC_FLASH_FAILED);
    broken = 0;
    EXPECT(picorec_load(p, &flash) == PICOREC_OK);
    EXPECT(picorec_recommend(p, 0, 0, list, 3, &count) == PICOREC_OK && count == 3 && list[0].item == item);
    EXPECT(picorec_predict(p, 0, item, &rating) == PICOREC_OK && rating > 0 && rating <= 1);
    flash.page_bytes = 2048;
    EXPECT(picorec_load(p, &flash) == PICOREC_OUT_OF_RANGE);

    const uint8_t first_eight = 0xFF, first_two = 3;
    const uint16_t groups[] = {1, 1, 1, 1, 1, 1, 2, 2};
    picorec_shaping shaping = {&first_eight, 1, &first_two, 1, groups, 8, 1, 0.5f, 0.5f, 0, 7};
    EXPECT(picorec_recommend_shaped(p, 0, 0, &shaping, scratch, sizeof scratch, picks, 3, &count) == PICOREC_OK);
    EXPECT(count == 2 && groups[picks[0].item % 8] != groups[picks[1].item % 8]);
    EXPECT(picks[1].item >= 2 && picks[1].item < 8 && picks[1].propensity < 1);
    EXPECT(picorec_recommend_shaped(p, 0, 0, &shaping, scratch, 100, picks, 3, &count) == PICOREC_TOO_SMALL);
    shaping.explore = 2;
    EXPECT(picorec_recommend_shaped(p, 0, 0, &shaping, scratch, sizeof scratch, picks, 3, &count) == PICOREC_OUT_OF_RANGE);

    EXPECT(picorec_set_repeats(p, PICOREC_LEAVE_OUT_REPEATS, 0) == PICOREC_OK);
    EXPECT(picorec_recommend(p, 0, 0, list, 3, &count) == PICOREC_OK && list[0].item != item);
    EXPECT(picorec_set_repeats(p, PICOREC_REST_VISITS, 256) == PICOREC_OUT_OF_RANGE);
}

static void components(void) {
    picorec_pca *pca;
    float values[2], error;
    for (uint32_t channels = 1; channels < 100; channels++)
        for (uint32_t count = 1; count <= channels; count++)
            EXPECT(picorec_pca_open(channels, count, memory, PICOREC_PCA_BYTES(channels, count), &pca) == PICOREC_OK);
    EXPECT(picorec_pca_open(2, 3, memory, sizeof memory, &pca) == PICOREC_OUT_OF_RANGE);
    EXPECT(picorec_pca_open(2, 2, memory, 600, &pca) == PICOREC_TOO_SMALL);
    EXPECT(picorec_pca_open(2, 2, memory, PICOREC_PCA_BYTES(2, 2), &pca) == PICOREC_OK);
    EXPECT(picorec_pca_push(pca, (float[]){1, NAN}, 2) == PICOREC_OUT_OF_RANGE);
    EXPECT(picorec_pca_push(pca, (float[]){1}, 1) == PICOREC_OUT_OF_RANGE);
    EXPECT(picorec_pca_push(pca, (float[]){0, 0}, 2) == PICOREC_OK);
    EXPECT(picorec_pca_fit(pca, false, values, 2) == PICOREC_TOO_FEW_SAMPLES);
    EXPECT(picorec_pca_project(pca, (float[]){0, 0}, 2, values, 2, &error) == PICOREC_TOO_FEW_SAMPLES);
    EXPECT(picorec_pca_push(pca, (float[]){3, 4}, 2) == PICOREC_OK);
    EXPECT(picorec_pca_fit(pca, false, values, 1) == PICOREC_TOO_SMALL);
    EXPECT(picorec_pca_fit(pca, false, values, 2) == PICOREC_OK && fabsf(values[0] - 12.5f) < 1e-4f);
    EXPECT(picorec_pca_axis(pca, 0, values, 2) == PICOREC_OK && fabsf(values[1] - 0.8f) < 1e-4f);
}

int main(void) {
    opening();
    profiles();
    components();
    printf("%d failed\n", failures);
    return failures > 0;
}
