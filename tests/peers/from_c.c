// The C side of tests/peers/shapes: the same work as the jobs `profiles` and `stream` in ours.rs.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "picorec.h"

enum { EVENTS = 20000, SAMPLES = 20000, MAX_CHANNELS = 512 };
static PICOREC_MEMORY(image, 1 << 20);
static PICOREC_MEMORY(memory, PICOREC_PCA_BYTES(MAX_CHANNELS, 3));

static void check(picorec_status status) {
    if (status != PICOREC_OK) {
        fprintf(stderr, "status %d\n", (int)status);
        exit(1);
    }
}

static uint32_t luck(uint32_t step) {
    uint32_t mixed = step * 2654435761u;
    return (mixed ^ mixed >> 15) * 2246822519u >> 8;
}

static float profiles(const char *path) {
    FILE *file = fopen(path, "rb");
    size_t bytes = file ? fread(image, 1, sizeof image, file) : 0, count;
    picorec *device;
    picorec_scored list[5];
    uint32_t items;
    check(picorec_open(image, bytes, (picorec_size){5, 20, 20}, memory, sizeof memory, &device));
    check(picorec_item_count(device, &items));
    for (uint32_t step = 0; step < EVENTS; step++) {
        check(picorec_observe(device, step % 5, luck(step) % items, PICOREC_CHOSE, 0, 290 * step + 1));
        check(picorec_recommend(device, step % 5, 290 * step + 200, list, 5, &count));
    }
    return list[0].score;
}

static float stream(uint32_t channels) {
    picorec_pca *pca;
    float sample[MAX_CHANNELS], eigenvalues[3];
    check(picorec_pca_open(channels, 3, memory, sizeof memory, &pca));
    for (uint32_t step = 0; step < SAMPLES; step++) {
        for (uint32_t at = 0; at < channels; at++) {
            sample[at] = (float)(luck(step * channels + at) % 1000) / (float)(at + 1);
        }
        check(picorec_pca_push(pca, sample, channels));
    }
    check(picorec_pca_fit(pca, false, eigenvalues, 3));
    return eigenvalues[0];
}

int main(int count, char **words) {
    if (count != 3) return 2;
    clock_t start = clock();
    float result = strcmp(words[1], "stream") ? profiles(words[2]) : stream(atoi(words[2]));
    printf("%g %.9g\n", (double)(clock() - start) / CLOCKS_PER_SEC, result);
    return 0;
}
