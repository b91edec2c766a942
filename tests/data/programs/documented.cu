// Corners in which the simulator follows NVIDIA's documentation. An H100 gave the same answers, but `sum` and `vote` wait
// on other blocks and were not run on one.
#include <cstdio>
#include <cstring>
#include <thread>

__managed__ int shared_with_host;
__device__ volatile int flags[4];

__global__ void increment(int* cell) { *cell += 1; }

__global__ void add_to_own(int mine, int* cell) {
  atomicAdd(&mine, 1 + threadIdx.x);
  if (threadIdx.x == 3) *cell = mine;
}

__device__ int depth_of(int n) { return n == 0 ? 0 : depth_of(n - 1) + 1; }
__global__ void recurse(int* out) { *out = depth_of(2000); }

__device__ int misalignment() {
  alignas(64) volatile char line[64];
  return (size_t)line % 64;
}
__global__ void print_corners() {
  volatile char odd[20] = {};
  printf("%d\n", misalignment() + odd[0]);
}

template <int which>
__device__ int hoard(int i) {
  __shared__ int much[8192];
  return much[i] = which;
}
__global__ void hoard_first(int* out) { *out = hoard<0>(0); }
__global__ void hoard_second(int* out) { *out = hoard<1>(0); }
__device__ int twice(int n) { return 2 * n; }
__device__ int (*chosen)(int) = twice;
__global__ void call_chosen(int* cell) { *cell = chosen(21); }
__global__ void never_launched(int* cell) { asm("ld.u32 %0, [%1+%2*4];" : "=r"(*cell) : "l"(cell), "n"(1)); }

__global__ void sum_flags(int* out) {
  flags[blockIdx.x] = 1;
  int arrived;
  do {
    arrived = 0;
    for (int block = 0; block < gridDim.x; ++block) arrived += flags[block];
  } while (arrived < gridDim.x);
  atomicAdd(out, arrived);
}
__global__ void vote_on_flags(int* out) {
  if (threadIdx.x == 0) flags[blockIdx.x] = 1;
  while (!__syncthreads_and(flags[threadIdx.x])) {}
  atomicAdd(out, 1);
}

void use_graph(int* cell) {
  cudaStream_t stream;
  cudaEvent_t start, end;
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamCreate(&stream);
  for (cudaEvent_t* event : {&start, &end}) cudaEventCreate(event);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal);
  increment<<<1, 1, 0, stream>>>(cell);
  cudaEventRecordWithFlags(end, stream, cudaEventRecordExternal);
  void* other;
  std::thread([&] { printf("%d ", cudaMalloc(&other, 4)); }).join();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&instance, graph, 0);
  cudaStreamAttachMemAsync(stream, cell);
  cudaGraphLaunch(instance, stream);
  cudaStreamSynchronize(stream);
  float milliseconds;
  printf("%d ", cudaEventElapsedTime(&milliseconds, start, end));
}

void ask_about(int* cell) {
  std::thread([] { cudaSetDevice(9); }).join();
  std::thread([] { printf("%d ", cudaGetLastError()); }).join();
  size_t before, after, all;
  void* pinned;
  cudaMemGetInfo(&before, &all);
  cudaMallocHost(&pinned, 1 << 24);
  cudaMemGetInfo(&after, &all);
  int five = 5;
  cudaMemcpyToSymbol(shared_with_host, &five, sizeof five);
  printf("%zu %d ", before - after, shared_with_host);
  cudaFuncSetAttribute(increment, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  increment<<<1, 1, 4096>>>(cell);
  printf("%d ", cudaGetLastError());
}

int main(int, char** argv) {
  auto is = [&](const char* what) { return strcmp(argv[1], what) == 0; };
  int* cell;
  cudaMallocManaged(&cell, sizeof(int));
  *cell = 0;
  if (is("stack")) cudaDeviceSetLimit(cudaLimitStackSize, 1 << 18);
  if (is("stack")) recurse<<<1, 1>>>(cell);
  if (is("printf")) print_corners<<<1, 1>>>();
  if (is("own")) add_to_own<<<1, 32>>>(5, cell);
  if (is("pointer")) call_chosen<<<1, 1>>>(cell);
  if (is("sum")) sum_flags<<<4, 1>>>(cell);
  if (is("vote")) vote_on_flags<<<4, 4>>>(cell);
  if (is("graph")) use_graph(cell);
  if (is("queries")) ask_about(cell);
  if (is("callback")) {
    increment<<<1, 1>>>(nullptr);
    cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t status, void*) { printf("%d ", status); }, nullptr, 0);
    // After a fault, waiting for the device does not wait for the callback.
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
#if CUDART_VERSION >= 13000
  if (is("prefetch")) printf("%d ", cudaMemPrefetchAsync(cell, 4, {cudaMemLocationTypeDevice, 0}, 0));
  cudaDeviceSynchronize();
#else
  if (is("prefetch")) printf("%d ", cudaMemPrefetchAsync(cell, 4, 0));
  cudaThreadSynchronize();
#endif
  printf("%d\n", *cell);
}
