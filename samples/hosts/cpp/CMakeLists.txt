cmake_minimum_required(VERSION 3.21)
project(LucernaHost CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(Lucerna 0.1 REQUIRED)
find_package(Vulkan REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

foreach(stage vert frag)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/../banner.${stage})
    add_custom_command(
        OUTPUT banner_${stage}.h
        DEPENDS ${source} ${Lucerna_GLSL_DIR}/layout.glsl
        COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -I${Lucerna_GLSL_DIR} --vn banner_${stage}
                -o banner_${stage}.h ${source}
        VERBATIM)
endforeach()

# One host, linked both ways. An engine picks one of the two targets.
add_library(host OBJECT main.cpp banner_vert.h banner_frag.h)
target_include_directories(host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
    $<TARGET_PROPERTY:Lucerna::shared,INTERFACE_INCLUDE_DIRECTORIES>)
# Vulkan's structs are filled by name, and the rest of each is zero.
target_compile_options(host PRIVATE -Wno-missing-field-initializers)
foreach(kind shared static)
    add_executable(host_${kind} $<TARGET_OBJECTS:host>)
    target_link_libraries(host_${kind} PRIVATE Lucerna::${kind} Vulkan::Vulkan)
endforeach()
