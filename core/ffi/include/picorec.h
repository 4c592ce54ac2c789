/* The C interface of picorec. cbindgen writes this file from core/ffi/src. */

#ifndef PICOREC_H
#define PICOREC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Declares memory of some bytes, aligned as picorec needs: `static PICOREC_MEMORY(name, bytes);`
#define PICOREC_MEMORY(name, bytes) uint64_t name[((bytes) + 7) / 8]

// The bytes that picorec_open needs, for a model of at most this rank.
#define PICOREC_BYTES(people, history, crowd, rank) \
    (112 * sizeof(void *) + 256 + 20 * ((people) * (history) + (crowd)) + \
     4 * (people) * ((rank) + 2) + 2 * ((rank) + 1) * ((rank) + 20))

// The bytes of scratch that picorec_recommend_shaped needs for a list of this length.
#define PICOREC_SHAPING_BYTES(length) (96 * (length))

// The bytes that picorec_pca_open needs.
#define PICOREC_PCA_BYTES(channels, components) \
    (32 * sizeof(void *) + 4 * ((channels) * (2 * (channels) + (components) + 32) + 2 * (components) + 368))

// For a device with no clock.
#define PICOREC_NO_TIME 0

// What every function returns. On an error, what it was to write is unspecified.
enum picorec_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  PICOREC_OK = 0,
  // A pointer is null.
  PICOREC_NULL = 1,
  // A pointer is not aligned for its type. An image needs 4 bytes.
  PICOREC_MISALIGNED = 2,
  // A buffer or the flash is too short.
  PICOREC_TOO_SMALL = 3,
  // The handle did not come from a successful open.
  PICOREC_NOT_OPEN = 4,
  // A value is out of its range, or is not a number.
  PICOREC_OUT_OF_RANGE = 5,
  // The image is not a model, is cut short or is damaged.
  PICOREC_BAD_IMAGE = 6,
  // The image or the journal is of a later format.
  PICOREC_NEWER_FORMAT = 7,
  // The model is of neighbours, is too large for this target, or is not int8 where it must be.
  PICOREC_WRONG_MODEL = 8,
  PICOREC_NO_SUCH_PERSON = 9,
  PICOREC_NO_SUCH_ITEM = 10,
  // A flash function failed. An event may or may not be there after a restart.
  PICOREC_FLASH_FAILED = 11,
  // The flash was loaded, and some history was beyond repair. Everything goes on working.
  PICOREC_DAMAGED = 12,
  // PCA needs two samples and then a fit.
  PICOREC_TOO_FEW_SAMPLES = 13,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum picorec_status picorec_status;
#else
typedef int32_t picorec_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum picorec_event
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  PICOREC_CHOSE = 0,
  PICOREC_SKIPPED = 1,
  PICOREC_RATED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum picorec_event picorec_event;
#else
typedef uint32_t picorec_event;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum picorec_repeats
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  PICOREC_ALLOW_REPEATS = 0,
  PICOREC_LEAVE_OUT_REPEATS = 1,
  PICOREC_REST_SECONDS = 2,
  PICOREC_REST_VISITS = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum picorec_repeats picorec_repeats;
#else
typedef uint32_t picorec_repeats;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A model and its profiles, inside the caller's memory. One thread may use it at a time.
typedef struct picorec picorec;

// A running covariance and its latest fit, inside the caller's memory.
typedef struct picorec_pca picorec_pca;

// A region of NOR flash that picorec has to itself. Offsets are from its start, and each function
// returns 0 when it has succeeded. None may call picorec.
typedef struct picorec_flash {
  // Passed to each function.
  void *context;
  // An even number of pages.
  uint32_t bytes;
  // The smallest part that can be erased.
  uint32_t page_bytes;
  // Reads 16 aligned bytes.
  int (*read)(void *context, uint32_t offset, void *data, uint32_t bytes);
  // Writes 16 aligned bytes that are erased.
  int (*write)(void *context, uint32_t offset, const void *data, uint32_t bytes);
  // Sets whole pages to 0xFF.
  int (*erase)(void *context, uint32_t offset, uint32_t bytes);
} picorec_flash;

// How much to remember.
typedef struct picorec_size {
  // Profiles, which are numbered from 0.
  uint32_t people;
  // Items in each profile, from 1 to 4,096.
  uint32_t history;
  // Items in the summary of everyone, up to 4,096.
  uint32_t crowd;
} picorec_size;

typedef struct picorec_scored {
  uint32_t item;
  // Roughly the chance that it is the next choice.
  float score;
} picorec_scored;

// What to do to a list. All zero does nothing. In a set, item i is bit i % 8 of byte i / 8.
typedef struct picorec_shaping {
  // Unless it is null, only these items are listed.
  const uint8_t *allow;
  size_t allow_bytes;
  // These are never listed.
  const uint8_t *deny;
  size_t deny_bytes;
  // Each item's group, or 0 for none.
  const uint16_t *groups;
  size_t group_count;
  // The most items from one group.
  uint32_t cap;
  // From 0 to 1: how much score to give up for items that are less alike and less popular.
  float diversity;
  // From 0 to 1: the share of the slots that go to random items.
  float explore;
  // From 0 to 1: the share of the lists that are random from top to bottom.
  float holdout;
  // Give another for each list, such as a count.
  uint32_t seed;
} picorec_shaping;

typedef struct picorec_pick {
  uint32_t item;
  float score;
  // The chance that it was going to be in this list.
  float propensity;
  // Whether the whole list is random.
  bool is_holdout;
} picorec_pick;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Replaces the profiles with those in the flash, which may be blank, and keeps every later event
// there. `flash` is copied.
picorec_status picorec_load(struct picorec *handle, const struct picorec_flash *flash);

// Replaces what is in the flash with the profiles, and keeps every later event there.
picorec_status picorec_save(struct picorec *handle, const struct picorec_flash *flash);

// Starts with no samples, in `memory` that has PICOREC_PCA_BYTES and stays where it is.
picorec_status picorec_pca_open(uint32_t channels,
                                uint32_t components,
                                void *memory,
                                size_t memory_bytes,
                                struct picorec_pca **handle);

// Takes a sample of one value to each channel. One with a NaN, or beyond 1e12, changes nothing.
picorec_status picorec_pca_push(struct picorec_pca *handle, const float *sample, size_t channels);

// Finds the components of the samples so far, and writes the variance along each.
picorec_status picorec_pca_fit(struct picorec_pca *handle,
                               bool standardize,
                               float *eigenvalues,
                               size_t components);

// By the latest fit, writes a sample's score on each component, and its distance from what those
// scores rebuild.
picorec_status picorec_pca_project(struct picorec_pca *handle,
                                   const float *sample,
                                   size_t channels,
                                   float *scores,
                                   size_t components,
                                   float *error);

// By the latest fit, writes one component's unit axis.
picorec_status picorec_pca_axis(struct picorec_pca *handle,
                                uint32_t component,
                                float *axis,
                                size_t channels);

// Checks an image, and makes empty profiles over it in `memory`, which has PICOREC_BYTES. Both must
// stay where they are for as long as the handle is used. There is nothing to close.
picorec_status picorec_open(const void *image,
                            size_t image_bytes,
                            struct picorec_size size,
                            void *memory,
                            size_t memory_bytes,
                            struct picorec **handle);

// picorec_open for an int8 image alone, which links less code.
picorec_status picorec_open_int8(const void *image,
                                 size_t image_bytes,
                                 struct picorec_size size,
                                 void *memory,
                                 size_t memory_bytes,
                                 struct picorec **handle);

// Items are numbered from 0 to below this count. The numbers change when the model does.
picorec_status picorec_item_count(struct picorec *handle, uint32_t *count);

// Finds an item by its id in the training data.
picorec_status picorec_find_item(struct picorec *handle, const char *name, uint32_t *item);

// Writes an item's id in the training data, as UTF-8 with a zero after it.
picorec_status picorec_item_name(struct picorec *handle,
                                 uint32_t item,
                                 char *name,
                                 size_t name_bytes);

// Says whether items in a person's history are listed. `repeats` is a picorec_repeats, and
// `amount` is the seconds or the visits, up to 255, of a rest.
picorec_status picorec_set_repeats(struct picorec *handle, uint32_t repeats, uint32_t amount);

// Learns from a picorec_event. Only PICOREC_RATED uses `rating`. `seconds` is on the local clock,
// or PICOREC_NO_TIME. After a load or a save, the event is in the flash when this returns.
picorec_status picorec_observe(struct picorec *handle,
                               uint32_t person,
                               uint32_t item,
                               uint32_t event,
                               float rating,
                               uint32_t seconds);

// Forgets a person. After a load or a save, they are gone from the flash too.
picorec_status picorec_erase(struct picorec *handle, uint32_t person);

// Writes up to `length` items for a person, best first, and how many there are.
picorec_status picorec_recommend(struct picorec *handle,
                                 uint32_t person,
                                 uint32_t seconds,
                                 struct picorec_scored *list,
                                 size_t length,
                                 size_t *count);

// Writes the rating that the model expects, given a person's history. For a model of events it is
// from 0 to 1.
picorec_status picorec_predict(struct picorec *handle,
                               uint32_t person,
                               uint32_t item,
                               float *rating);

// picorec_recommend with shaping. `scratch` has PICOREC_SHAPING_BYTES.
picorec_status picorec_recommend_shaped(struct picorec *handle,
                                        uint32_t person,
                                        uint32_t seconds,
                                        const struct picorec_shaping *shaping,
                                        void *scratch,
                                        size_t scratch_bytes,
                                        struct picorec_pick *list,
                                        size_t length,
                                        size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PICOREC_H */
