// What a call answers while a stream is being captured, and whether the capture survives it. Each column is a mode.
#include <cstdio>
#include <functional>
#include <thread>

__global__ void increment(int* cell) { *cell += 1; }
__device__ int symbol;

cudaStream_t stream, other, unblocked, second;
cudaEvent_t before, inside, fresh;
cudaGraph_t graph;
int *cell, *spare, *pinned, *spare_pinned, plain;
void* made;
float milliseconds;
size_t size;

void row(const char* text, const std::function<cudaError_t()>& call) {
  for (auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
    for (cudaStream_t* one : {&stream, &other, &second}) cudaStreamCreate(one);
    cudaStreamCreateWithFlags(&unblocked, cudaStreamNonBlocking);
    for (cudaEvent_t* one : {&before, &inside, &fresh}) cudaEventCreate(one);
    cudaMalloc(&spare, 4);
    cudaMallocHost(&spare_pinned, 4);
    cudaEventRecord(before, other);
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(stream, mode);
    increment<<<1, 1, 0, stream>>>(cell);
    cudaEventRecord(inside, stream);
    const int status = call();
    cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &state);
    const int ended = cudaStreamEndCapture(stream, &graph);
    printf("%3d %d %3d | ", status, state, ended);
    cudaGetLastError();
  }
  printf("%s\n", text);
  fflush(stdout);
}
#define ROW(...) row(#__VA_ARGS__, [] { return __VA_ARGS__; })

cudaError_t launch(cudaStream_t in) {
  increment<<<1, 1, 0, in>>>(spare);
  return cudaGetLastError();
}

cudaError_t elsewhere(const std::function<cudaError_t()>& call) {
  cudaError_t status;
  std::thread([&] { status = call(); }).join();
  return status;
}

void spoil() {
  cudaStreamSynchronize(stream);
  cudaGetLastError();
}

void run_graph() {
  cudaGraphExec_t instance;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&instance, graph, 0);
  cudaGraphLaunch(instance, stream);
  cudaStreamSynchronize(stream);
}

int main() {
  cudaMalloc(&cell, 4);
  cudaMemset(cell, 0, 4);
  cudaMallocHost(&pinned, 4);
  *pinned = 0;
  increment<<<1, 1>>>(cell);
  ROW(cudaDeviceSynchronize());
  ROW(cudaStreamSynchronize(stream));
  ROW(cudaStreamQuery(stream));
  ROW(cudaStreamSynchronize(other));
  ROW(cudaStreamQuery(other));
  ROW(cudaStreamSynchronize(unblocked));
  ROW(cudaStreamSynchronize(0));
  ROW(cudaEventSynchronize(inside));
  ROW(cudaEventQuery(inside));
  ROW(cudaEventSynchronize(before));
  ROW(cudaEventQuery(before));
  ROW(cudaEventSynchronize(fresh));
  ROW(cudaEventElapsedTime(&milliseconds, before, inside));
  ROW(cudaEventElapsedTime(&milliseconds, before, before));
  ROW(cudaEventRecord(fresh, 0));
  ROW(cudaEventRecord(fresh, other));
  ROW(cudaStreamWaitEvent(stream, before));
  ROW(cudaStreamWaitEvent(stream, fresh));
  ROW(cudaStreamWaitEvent(other, inside));
  ROW(cudaStreamWaitEvent(0, inside));
  ROW(cudaStreamWaitEvent(0, before));
  ROW(cudaMalloc(&made, 4));
  ROW(cudaMallocHost(&made, 4));
  ROW(cudaMallocManaged(&made, 4));
  ROW(cudaFree(spare));
  ROW(cudaFree(nullptr));
  ROW(cudaFreeHost(spare_pinned));
  ROW(cudaMemcpy(spare, &plain, 4, cudaMemcpyHostToDevice));
  ROW(cudaMemcpy(&plain, cell, 4, cudaMemcpyDeviceToHost));
  ROW(cudaMemset(spare, 0, 4));
  ROW(cudaMemcpyToSymbol(symbol, &plain, 4));
  ROW(cudaMemcpyAsync(spare, &plain, 4, cudaMemcpyHostToDevice, stream));
  ROW(cudaMemcpyAsync(&plain, cell, 4, cudaMemcpyDeviceToHost, stream));
  ROW(cudaMemcpyAsync(spare, pinned, 4, cudaMemcpyHostToDevice, other));
  ROW(cudaMemcpyAsync(&plain, cell, 4, cudaMemcpyDeviceToHost, other));
  ROW(cudaMemsetAsync(spare, 0, 4, 0));
  ROW(launch(0));
  ROW(launch(other));
  ROW(launch(cudaStreamPerThread));
  ROW(cudaStreamCreate(&second));
  ROW(cudaStreamDestroy(second));
  ROW(cudaEventDestroy(inside));
  ROW(cudaMemGetInfo(&size, &size));
  ROW(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  ROW(cudaLaunchHostFunc(stream, [](void*) {}, nullptr));
  ROW(cudaLaunchHostFunc(other, [](void*) {}, nullptr));
  ROW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ROW(cudaStreamEndCapture(other, &graph));
  ROW(elsewhere([] { return cudaMalloc(&made, 4); }));
  ROW(elsewhere([] { return cudaDeviceSynchronize(); }));
  ROW(elsewhere([] { return cudaStreamSynchronize(other); }));
  ROW(elsewhere([] { return launch(stream); }));
  ROW(spoil(), launch(stream));
  ROW(spoil(), launch(0));
  ROW(spoil(), cudaEventRecord(fresh, stream));
  ROW(spoil(), cudaStreamWaitEvent(stream, inside));
  ROW(spoil(), cudaStreamSynchronize(stream));
  ROW(spoil(), cudaDeviceSynchronize());
  ROW(spoil(), cudaMalloc(&made, 4));
  ROW(cudaStreamEndCapture(stream, &graph), cudaEventSynchronize(inside));
  ROW(cudaStreamEndCapture(stream, &graph), cudaEventElapsedTime(&milliseconds, before, inside));
  ROW(cudaStreamEndCapture(stream, &graph), cudaStreamWaitEvent(other, inside));
  ROW(run_graph(), cudaEventElapsedTime(&milliseconds, before, inside));
  ROW(run_graph(), cudaEventRecord(inside, stream), cudaEventSynchronize(inside));
  ROW(cudaEventRecordWithFlags(fresh, stream, cudaEventRecordExternal), run_graph(), cudaEventElapsedTime(&milliseconds, before, fresh));
  ROW(cudaStreamWaitEvent(stream, before, cudaEventWaitExternal));
}
