// A coffee machine: it learns two people's habits, loses power, and still knows them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "picorec.h"
#include MODEL_SOURCE

enum { PEOPLE = 8, HISTORY = 16, CROWD = 32, PAGE = 4096, HOUR = 3600, DAY = 24 * HOUR };
static PICOREC_MEMORY(memory, PICOREC_BYTES(PEOPLE, HISTORY, CROWD, PICOREC_MODEL_RANK));

static void check(picorec_status status) {
    if (status != PICOREC_OK) {
        printf("error %d\n", (int)status);
        exit(1);
    }
}

// These three stand for your flash driver.
static uint8_t cells[4 * PAGE];

static int read_cells(void *context, uint32_t offset, void *data, uint32_t bytes) {
    memcpy(data, (uint8_t *)context + offset, bytes);
    return 0;
}

static int write_cells(void *context, uint32_t offset, const void *data, uint32_t bytes) {
    memcpy((uint8_t *)context + offset, data, bytes);
    return 0;
}

static int erase_cells(void *context, uint32_t offset, uint32_t bytes) {
    memset((uint8_t *)context + offset, 0xFF, bytes);
    return 0;
}

static picorec *power_on(void) {
    const picorec_flash flash = {cells, sizeof cells, PAGE, read_cells, write_cells, erase_cells};
    const picorec_size size = {PEOPLE, HISTORY, CROWD};
    picorec *machine;
    check(picorec_open(picorec_model, picorec_model_bytes, size, memory, sizeof memory, &machine));
    check(picorec_load(machine, &flash));
    return machine;
}

static void print_menu(picorec *machine, uint32_t person, uint32_t now) {
    picorec_scored list[3];
    size_t count;
    check(picorec_recommend(machine, person, now, list, 3, &count));
    for (size_t at = 0; at < count; at++) {
        char name[64];
        check(picorec_item_name(machine, list[at].item, name, sizeof name));
        printf("%d. %s %.4f\n", (int)at + 1, name, (double)list[at].score);
    }
}

// The boiler's temperature, pressure and flow mostly move together, so one number can stand for them.
static void watch_boiler(void) {
    static PICOREC_MEMORY(sums, PICOREC_PCA_BYTES(3, 1));
    picorec_pca *pca;
    float variance, score, error;
    check(picorec_pca_open(3, 1, sums, sizeof sums, &pca));
    for (int second = 0; second < 100; second++) {
        const float sample[3] = {(float)(90 + second % 7), (float)(9 + second % 7 * 2), (float)(second % 2)};
        check(picorec_pca_push(pca, sample, 3));
    }
    check(picorec_pca_fit(pca, false, &variance, 1));
    check(picorec_pca_project(pca, (const float[]){93, 3, 0}, 3, &score, 1, &error));
    printf("variance %.7f, score %.7f, error %.7f\n", (double)variance, (double)score, (double)error);
}

int main(void) {
    picorec *machine = power_on();
    for (uint32_t day = 0; day < 10; day++) {
        check(picorec_observe(machine, 0, 0, PICOREC_CHOSE, 0, day * DAY + 7 * HOUR));
        check(picorec_observe(machine, 0, 1, PICOREC_CHOSE, 0, day * DAY + 20 * HOUR));
        check(picorec_observe(machine, 1, 2, PICOREC_CHOSE, 0, day * DAY + 21 * HOUR));
    }

    memset(memory, 0, sizeof memory);
    machine = power_on();
    print_menu(machine, 0, 10 * DAY + 7 * HOUR);
    print_menu(machine, 0, 10 * DAY + 20 * HOUR);
    print_menu(machine, 2, 10 * DAY + 21 * HOUR);
    watch_boiler();
    return 0;
}
