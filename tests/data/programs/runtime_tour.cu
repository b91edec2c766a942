// The runtime that courses use, with the status of each call whose status is of interest.
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>
#define SHOW(call) printf("%s = %d\n", #call, (int)(call))

__constant__ int offsets[4];
__global__ void add(int* x, int by) { x[threadIdx.x] += by + offsets[threadIdx.x % 4]; }
__global__ void number(cudaPitchedPtr box) {
  char* row = (char*)box.ptr + (blockIdx.y * box.ysize + blockIdx.x) * box.pitch;
  ((int*)row)[threadIdx.x] += 100 * blockIdx.y + 10 * blockIdx.x + threadIdx.x;
}
__global__ void __launch_bounds__(256) roomy(int* x) {
  extern __shared__ int wide[];
  wide[20000] = 5;
  x[0] = wide[20000];
}
void say(void* text) { printf("%s\n", (char*)text); }

void boxes() {
  cudaPitchedPtr box;
  const cudaExtent extent = make_cudaExtent(4 * sizeof(int), 3, 2);
  SHOW(cudaMalloc3D(&box, extent));
  SHOW(box.pitch);
  SHOW(cudaMemset3D(box, 0, extent));
  number<<<dim3(3, 2), 4>>>(box);
  int host[2][2][3] = {};
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = box;
  copy.srcPos = make_cudaPos(sizeof(int), 1, 0);
  copy.dstPtr = make_cudaPitchedPtr(host, 3 * sizeof(int), 3, 2);
  copy.extent = make_cudaExtent(3 * sizeof(int), 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&copy));
  printf("%d %d %d\n", host[0][0][0], host[0][1][2], host[1][1][1]);
  SHOW(cudaMemset2D(box.ptr, box.pitch, 0, 8, 3));
  SHOW(cudaMemcpy2DAsync(host, 12, box.ptr, box.pitch, 12, 2, cudaMemcpyDeviceToHost));
  printf("%d %d\n", host[0][1][1], host[0][1][2]);
  cudaFree(box.ptr);
}

void pointers(int* device) {
  int *managed, *mapped, *alias, plain[8] = {};
  cudaMallocManaged(&managed, 64);
  cudaHostAlloc(&mapped, 64, cudaHostAllocMapped);
  for (void* pointer : {(void*)plain, (void*)mapped, (void*)device, (void*)managed}) {
    cudaPointerAttributes kind;
    cudaPointerGetAttributes(&kind, pointer);
    printf("%d %d %d %d\n", kind.type, kind.device, kind.devicePointer == pointer, kind.hostPointer == pointer);
  }
  memset(mapped, 0, 64);
  SHOW(cudaHostGetDevicePointer(&alias, mapped, 0));
  add<<<1, 4>>>(alias, 1);
  cudaDeviceSynchronize();
  SHOW(mapped[3]);
  std::vector<int> own(2048, 1);
  SHOW(cudaHostRegister(own.data(), 8192, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(own.data(), 8192, 0));
  SHOW(cudaHostGetDevicePointer(&alias, own.data(), 0));
  add<<<1, 4>>>(alias, 1);
  cudaDeviceSynchronize();
  SHOW(cudaHostUnregister(own.data()));
  SHOW(cudaHostUnregister(own.data()));
  SHOW(own[3]);
#if CUDART_VERSION >= 13000
  const cudaMemLocation where = {cudaMemLocationTypeDevice, 0};
#else
  const int where = 0;
#endif
  SHOW(cudaMemPrefetchAsync(managed, 64, where, 0));
  SHOW(cudaMemPrefetchAsync(device, 16, where, 0));
  SHOW(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, where));
  cudaFree(managed);
  cudaFreeHost(mapped);
}

void kernels(int* device) {
  cudaFuncAttributes attributes;
  int blocks, threads, grid;
  size_t size;
  SHOW(cudaFuncGetAttributes(&attributes, roomy));
  printf("%d %d\n", attributes.maxThreadsPerBlock, attributes.maxDynamicSharedSizeBytes);
  SHOW(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000));
  roomy<<<1, 1, 90000>>>(device + 7);
  for (int shared : {0, 30000, 90000, 100000}) {
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, roomy, 100, shared);
    SHOW(blocks);
  }
  cudaOccupancyMaxPotentialBlockSize(&grid, &threads, add);
  SHOW(threads);
  for (cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize}) cudaDeviceGetLimit(&size, limit), SHOW(size);
  cudaGetSymbolSize(&size, offsets);
  SHOW(size);
}

void graphs(int* device, cudaStream_t stream) {
  cudaStream_t side;
  cudaEvent_t fork, join;
  cudaGraph_t graph, outer, none;
  cudaGraphExec_t instance;
  cudaStreamCaptureStatus status;
  int* host;
  cudaMallocHost(&host, 32);
  cudaStreamCreate(&side);
  cudaEventCreateWithFlags(&fork, cudaEventDisableTiming);
  cudaEventCreate(&join);
  SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  for (int by = 1; by < 3; by++) add<<<1, 4, 0, by == 1 ? stream : side>>>(device + 4 * (by - 1), by);
  cudaEventRecord(join, side);
  cudaStreamWaitEvent(stream, join);
  cudaMemcpyAsync(host, device, 32, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, say, (void*)"in the graph");
  cudaStreamIsCapturing(side, &status);
  SHOW(status);
  SHOW(cudaStreamEndCapture(stream, &graph));
  size_t nodes;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  SHOW(nodes);

  cudaGraphNode_t first, second;
  int by = 1000;
  void* arguments[] = {&device, &by};
  const cudaKernelNodeParams kernel = {(void*)add, dim3(1), dim3(8), 0, arguments};
  cudaGraphCreate(&outer, 0);
  SHOW(cudaGraphAddKernelNode(&first, outer, nullptr, 0, &kernel));
  SHOW(cudaGraphAddChildGraphNode(&second, outer, &first, 1, graph));
  by = -1;
  SHOW(cudaGraphInstantiate(&instance, outer, nullptr, nullptr, 0));
  for (int round = 0; round < 2; round++) cudaGraphLaunch(instance, stream);
  cudaStreamSynchronize(stream);
  printf("%d %d %d\n", host[0], host[3], host[7]);
  cudaGraphExecDestroy(instance);
  cudaGraphDestroy(graph);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaStreamEndCapture(stream, &none));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaStreamEndCapture(stream, &none));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  add<<<1, 4, 0, side>>>(device, 1);
  SHOW(cudaStreamEndCapture(stream, &none));
  cudaFreeHost(host);
}

int main() {
  cudaStream_t stream;
  int least, greatest, priority, *device, host[8], values[4] = {10, 20, 30, 40};
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100);
  cudaStreamGetPriority(stream, &priority);
  SHOW(priority == greatest && greatest < least);
  SHOW(cudaMallocAsync(&device, sizeof host, stream));
  cudaMemsetAsync(device, 0, sizeof host, stream);
  cudaMemcpyToSymbolAsync(offsets, values, sizeof values, 0, cudaMemcpyHostToDevice, stream);
  cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t status, void*) { printf("callback %d\n", status); }, nullptr, 0);
  cudaStreamSynchronize(stream);
  std::vector<std::thread> threads;
  for (int i = 0; i < 2; i++) {
    threads.emplace_back([=] { add<<<1, 4, 0, cudaStreamPerThread>>>(device + 4 * i, i); cudaStreamSynchronize(cudaStreamPerThread); });
  }
  for (std::thread& thread : threads) thread.join();
  boxes();
  pointers(device);
  kernels(device);
  cudaDeviceSynchronize();
  graphs(device, stream);
  SHOW(cudaFreeAsync(device, stream));
  SHOW(cudaStreamDestroy(stream));
}
