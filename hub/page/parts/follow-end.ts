import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_PIXELS = 40;

/** Props that keep a scrolling element at its end as it grows, unless the reader has scrolled away. */
export function useFollowEnd<Scroller extends HTMLElement>(startsAtEnd = true) {
  const ref = useRef<Scroller>(null);
  const isFollowing = useRef(startsAtEnd);
  useLayoutEffect(() => {
    if (isFollowing.current) ref.current?.scrollTo(0, ref.current.scrollHeight);
  });
  function onScroll(): void {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = ref.current ?? {};
    isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_PIXELS;
  }
  return { ref, onScroll };
}
