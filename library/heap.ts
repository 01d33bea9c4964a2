import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const LARGE_HEAP_BYTES = 80 * 1024 * 1024;

/**
 * V8 lets a heap reach four times what is in use before it collects, and flow shares its machine with agents.
 * A changed flag voids all cached bytecode, so only a large heap is worth it. For flow's own processes, not a caller's.
 */
export function keepHeapSmall(): void {
  const watching = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
    clearInterval(watching);
    setFlagsFromString("--heap-growing-percent=50 --expose-gc");
    // The new pace only starts with a collection.
    runInNewContext("gc()");
  }, 1000).unref();
}
