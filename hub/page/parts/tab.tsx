interface TabProps {
  href: string;
  label: string;
  shortcut: string;
  isCurrent: boolean;
  count?: number | null;
  /** The count is of things that wait for a person. */
  urgent?: boolean;
}

export function Tab({ href, label, shortcut, isCurrent, count, urgent }: TabProps) {
  return (
    <a href={href} data-key={shortcut} aria-current={isCurrent ? "page" : undefined}>
      {label}
      {count ? (
        <span class="count" data-tone={urgent ? "warn" : "dim"}>
          {count}
        </span>
      ) : null}
    </a>
  );
}
