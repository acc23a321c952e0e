// Exits with 0 if the shaderc that it was linked with compiles and optimises a Vulkan 1.3 shader.
#include <shaderc/shaderc.hpp>

int main() {
    shaderc::CompileOptions options;
    options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_3);
    options.SetOptimizationLevel(shaderc_optimization_level_performance);
    const char *source = "#version 460\nvoid main() {}";
    auto result = shaderc::Compiler().CompileGlslToSpv(source, shaderc_compute_shader, "check", options);
    return result.GetCompilationStatus();
}
