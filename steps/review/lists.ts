/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Element, Key>(elements: Element[], keyOf: (element: Element) => Key): Map<Key, Element[]> {
  const groups = new Map<Key, Element[]>();
  for (const element of elements) {
    const group = groups.get(keyOf(element));
    if (group) group.push(element);
    else groups.set(keyOf(element), [element]);
  }
  return groups;
}

export function distinct<Element>(elements: Element[]): Element[] {
  return [...new Set(elements)];
}

/** Fills bins in order. An element that is over the limit gets a bin of its own. */
export function pack<Element>(elements: Element[], limit: number, sizeOf: (element: Element) => number): Element[][] {
  const bins: Element[][] = [];
  let room = -1;
  for (const element of elements) {
    const size = sizeOf(element);
    if (size > room) {
      bins.push([]);
      room = limit;
    }
    bins.at(-1)?.push(element);
    room -= size;
  }
  return bins;
}
