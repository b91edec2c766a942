// What older courses and books use that CUDA no longer has, and what to write instead.
#include "live/toolchain/messages.h"

#include <fmt/format.h>

#include <array>

namespace warpstep::toolchain {
namespace {

constexpr Replacement property(std::string_view name, std::string_view code, std::string_view remark = "") {
  return {name, code, remark, 13, Change::member, "cudaDeviceProp"};
}

constexpr Replacement signature(std::string_view name, std::string_view code, std::string_view remark) {
  return {name, code, remark, 13, Change::signature};
}

constexpr std::string_view mask = "The first argument has a bit for each lane that takes part.";
constexpr std::string_view host_location = "For `cudaCpuDeviceId`, the location is `{cudaMemLocationTypeHost, 0}`.";
constexpr std::string_view edge_data = "The new argument is edge data, which may be null.";
constexpr std::string_view make_texture = "cudaCreateTextureObject(&tex, &resource, &description, nullptr)";
constexpr std::string_view pass_texture =
    "Texture objects replace texture references: pass the `cudaTextureObject_t` to the kernel, and read it with "
    "`tex1Dfetch<float>(tex, i)` or `tex2D<float>(tex, x, y)`.";
constexpr std::string_view make_surface = "cudaCreateSurfaceObject(&surf, &resource)";
constexpr std::string_view pass_surface =
    "Surface objects replace surface references: pass the `cudaSurfaceObject_t` to the kernel.";
constexpr std::string_view launch = "cudaLaunchKernel((void*)kernel, grid, block, arguments, 0, stream)";
constexpr std::string_view cooperative_launch =
    "cudaLaunchCooperativeKernel((void*)kernel, grid, block, arguments, 0, stream)";

constexpr auto rows = std::to_array<Replacement>({
    {"cudaThreadSynchronize", "cudaDeviceSynchronize()"},
    {"cudaThreadExit", "cudaDeviceReset()"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit(limit, bytes)"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit(&bytes, limit)"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig(config)"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig(&config)"},
    {"cudaLaunchCooperativeKernelMultiDevice", cooperative_launch, "Launch on each device in turn."},
    {"cudaSetDoubleForDevice", "", "Delete the call: every GPU now has `double`."},
    {"cudaSetDoubleForHost", "", "Delete the call: every GPU now has `double`."},
    {"cudaProfilerInitialize", "", "Delete the call: the profiler is set up from its own command line.", 12},
    {"cudaConfigureCall", launch, "", 0},
    {"cudaSetupArgument", launch, "", 0},
    {"cudaLaunch", launch, "", 0},

    property("clockRate", "cudaDeviceGetAttribute(&value, cudaDevAttrClockRate, device)", "It is in kHz, as before."),
    property("memoryClockRate", "cudaDeviceGetAttribute(&value, cudaDevAttrMemoryClockRate, device)",
             "It is in kHz, as before."),
    property("deviceOverlap", "value = prop.asyncEngineCount > 0"),
    property("computeMode", "cudaDeviceGetAttribute(&value, cudaDevAttrComputeMode, device)"),
    property("kernelExecTimeoutEnabled", "cudaDeviceGetAttribute(&value, cudaDevAttrKernelExecTimeout, device)"),
    property("singleToDoublePrecisionPerfRatio",
             "cudaDeviceGetAttribute(&value, cudaDevAttrSingleToDoublePrecisionPerfRatio, device)"),
    property("maxTexture1DLinear", "cudaDeviceGetTexture1DLinearMaxWidth(&count, &format, device)"),
    property("cooperativeMultiDeviceLaunch", "value = prop.cooperativeLaunch",
             "A cooperative launch now spans only one device."),
    {"memoryType", "value = attributes.type", "", 0, Change::member, "cudaPointerAttributes"},
    {"isManaged", "value = attributes.type == cudaMemoryTypeManaged", "", 0, Change::member, "cudaPointerAttributes"},

    signature("cudaMemPrefetchAsync",
              "cudaMemPrefetchAsync(pointer, bytes, {cudaMemLocationTypeDevice, device}, 0, stream)", host_location),
    signature("cudaMemAdvise", "cudaMemAdvise(pointer, bytes, advice, {cudaMemLocationTypeDevice, device})",
              host_location),
    signature("cudaGraphGetEdges", "cudaGraphGetEdges(graph, from, to, nullptr, &count)", edge_data),
    signature("cudaGraphAddDependencies", "cudaGraphAddDependencies(graph, from, to, nullptr, count)", edge_data),
    signature("cudaGraphRemoveDependencies", "cudaGraphRemoveDependencies(graph, from, to, nullptr, count)", edge_data),
    signature("cudaGraphNodeGetDependencies", "cudaGraphNodeGetDependencies(node, nodes, nullptr, &count)", edge_data),
    signature("cudaGraphNodeGetDependentNodes", "cudaGraphNodeGetDependentNodes(node, nodes, nullptr, &count)",
              edge_data),
    signature("cudaGraphAddNode", "cudaGraphAddNode(&node, graph, nodes, nullptr, count, &parameters)", edge_data),
    signature("cudaStreamGetCaptureInfo",
              "cudaStreamGetCaptureInfo(stream, &status, &id, &graph, &dependencies, nullptr, &count)", edge_data),
    signature("cudaStreamUpdateCaptureDependencies",
              "cudaStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags)", edge_data),
    signature("cuCtxCreate", "cuCtxCreate(&context, nullptr, flags, device)", "The new second argument may be null."),

    {"texture", make_texture, pass_texture, 12},
    {"cudaBindTexture", make_texture, pass_texture, 12},
    {"cudaBindTexture2D", make_texture, pass_texture, 12},
    {"cudaBindTextureToArray", make_texture, pass_texture, 12},
    {"cudaBindTextureToMipmappedArray", make_texture, pass_texture, 12},
    {"cudaGetTextureReference", make_texture, pass_texture, 12},
    {"cudaUnbindTexture", "cudaDestroyTextureObject(tex)", "", 12},
    {"surface", make_surface, pass_surface, 12},
    {"cudaBindSurfaceToArray", make_surface, pass_surface, 12},

    {"__shfl", "__shfl_sync(0xffffffff, value, lane)", mask, 0},
    {"__shfl_up", "__shfl_up_sync(0xffffffff, value, delta)", mask, 0},
    {"__shfl_down", "__shfl_down_sync(0xffffffff, value, delta)", mask, 0},
    {"__shfl_xor", "__shfl_xor_sync(0xffffffff, value, delta)", mask, 0},
    {"__ballot", "__ballot_sync(0xffffffff, predicate)", mask, 0},
    {"__any", "__any_sync(0xffffffff, predicate)", mask, 0},
    {"__all", "__all_sync(0xffffffff, predicate)", mask, 0},
    {"syncthreads", "__syncthreads()", "", 0},
    {"mul24", "__mul24(a, b)", "", 0},
    {"umul24", "__umul24(a, b)", "", 0},
    {"mulhi", "__mulhi(a, b)", "", 0},
    {"saturate", "__saturatef(x)", "", 0},
    {"int_as_float", "__int_as_float(value)", "", 0},
    {"float_as_int", "__float_as_int(x)", "", 0},
    {"float2int", "__float2int_rz(x)", "", 0},
    {"int2float", "__int2float_rn(value)", "", 0},

    {"cutil.h", "", "It came with the old SDK. Delete the line, and compare each call's status with `cudaSuccess`.", 0},
    {"cutil_inline.h", "",
     "It came with the old SDK. Delete the line, and compare each call's status with `cudaSuccess`.", 0},
});

}  // namespace

std::span<const Replacement> replacements() { return rows; }

std::string describe(const Replacement& replacement) {
  const std::string who = replacement.since > 0 ? fmt::format("CUDA {}", replacement.since) : "CUDA has";
  std::string text =
      fmt::format("{} {} `{}`.", who, replacement.change == Change::signature ? "changed the arguments of" : "removed",
                  replacement.name);
  if (!replacement.code.empty()) text += fmt::format(" Use `{}`.", replacement.code);
  if (!replacement.remark.empty()) text += fmt::format(" {}", replacement.remark);
  return text;
}

}  // namespace warpstep::toolchain
