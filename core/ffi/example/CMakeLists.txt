# A coffee machine in C. docs/c.md has the commands.
cmake_minimum_required(VERSION 3.19)
project(coffee C)

set(MODEL "" CACHE FILEPATH "The C source that picorec export --c-source wrote")
set(RUST_TARGET "" CACHE STRING "The Rust target; empty for this machine")
if(NOT EXISTS "${MODEL}")
    message(FATAL_ERROR "Pass -DMODEL=model.c, from: picorec export model -o model.bin --int8 --c-source model.c")
endif()

get_filename_component(ffi "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
set(CARGO_DIR "${ffi}/../../target" CACHE PATH "Where cargo builds")
set(library "${CARGO_DIR}/${RUST_TARGET}/small/libpicorec_ffi.a")
if(RUST_TARGET)
    set(target_flag --target ${RUST_TARGET})
endif()
add_custom_target(picorec_build
    COMMAND cargo build --quiet --profile small --manifest-path "${ffi}/Cargo.toml"
            --target-dir "${CARGO_DIR}" ${target_flag}
    BYPRODUCTS "${library}")
add_library(picorec INTERFACE)
add_dependencies(picorec picorec_build)
target_include_directories(picorec INTERFACE "${ffi}/include")
target_link_libraries(picorec INTERFACE "${library}")

add_executable(coffee main.c)
target_compile_definitions(coffee PRIVATE MODEL_SOURCE="${MODEL}")
target_compile_options(coffee PRIVATE -std=c99 -Wall -Wextra -Werror -pedantic)
target_link_libraries(coffee picorec)
if(CMAKE_CROSSCOMPILING)
    target_sources(coffee PRIVATE qemu-start.c)
endif()
