import { setFlagsFromString } from "node:v8";

/**
 * V8 lets a heap reach four times what is in use before it collects, and flow shares its machine with agents.
 * A changed flag voids all cached bytecode, so this waits until start-up is over. Only for flow's own processes.
 */
export function keepHeapSmall(): void {
  setTimeout(setFlagsFromString, 1000, "--heap-growing-percent=50").unref();
}
