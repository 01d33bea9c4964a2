import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_PIXELS = 40;

/** Props that keep a scrolling element at its end as its child grows, unless the reader has scrolled away. */
export function useFollowEnd<Scroller extends HTMLElement>(startsAtEnd = true) {
  const ref = useRef<Scroller>(null);
  const isFollowing = useRef(startsAtEnd);
  const lastTop = useRef(0);
  useLayoutEffect(() => {
    const scroller = ref.current as Scroller;
    const observer = new ResizeObserver(() => isFollowing.current && scroller.scrollTo(0, scroller.scrollHeight));
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  function onScroll(): void {
    const { scrollHeight, scrollTop, clientHeight } = ref.current as Scroller;
    // Growth can outrun the scroll that follows it, so only a move upwards ends the following.
    if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS) isFollowing.current = true;
    else if (scrollTop < lastTop.current) isFollowing.current = false;
    lastTop.current = scrollTop;
  }
  return { ref, onScroll };
}
