import { CircleCheck, ListFilter, TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { gapsOf, LIST_NAMES, matchesFinding, reviewNote } from "../../format/index.ts";
import type { ReviewDetail } from "../../read/reviews.ts";
import type { RunDetail } from "../../read/run-detail.ts";
import { api } from "../data/api.ts";
import { useResource } from "../data/hooks.ts";
import { Search, Select } from "../parts/controls.tsx";
import { Empty, Notice, Problem } from "../parts/notices.tsx";
import { FindingCard } from "./finding-card.tsx";

const NO_FILTER = { search: "", severity: "", source: "", verdict: "" };

export function Findings({ run }: { run: RunDetail }) {
  const { data = [], error } = useResource<ReviewDetail[]>(api`/runs/${run.run}/findings`, run.reviews + run.status);
  return (
    <div class="sheet">
      <Problem title="The findings cannot be read" error={error} />
      {data.map((review) => (
        <Review key={review.step} review={review} />
      ))}
    </div>
  );
}

function Review({ review }: { review: ReviewDetail }) {
  const { findings } = review;
  const gaps = gapsOf(review);
  const [filter, setFilter] = useState(NO_FILTER);
  const shown = findings.filter(
    (finding) =>
      matchesFinding(finding, filter.search) &&
      ["", finding.severity].includes(filter.severity) &&
      ["", ...finding.sources].includes(filter.source) &&
      ["", finding.verdict].includes(filter.verdict),
  );
  const choice = (key: keyof typeof filter, label: string, values: string[]) => (
    <Select
      label={label}
      value={filter[key]}
      options={[["", `Any ${key}`], ...new Set(values)]}
      onChange={(value) => setFilter({ ...filter, [key]: value })}
    />
  );

  return (
    <section class="review">
      {findings.length > 0 && (
        <div class="filters">
          <Search
            label="Search findings"
            value={filter.search}
            onChange={(search) => setFilter({ ...filter, search })}
          />
          {choice("severity", "Severity", ["critical", "major", "minor"])}
          {choice(
            "source",
            "Source",
            findings.flatMap((finding) => finding.sources),
          )}
          {choice(
            "verdict",
            "Verdict",
            findings.map((finding) => finding.verdict),
          )}
        </div>
      )}
      <small>{reviewNote(review)}</small>
      {gaps.length > 0 && (
        <Notice tone="warn" title="This review is incomplete">
          {gaps.join("\n")}
        </Notice>
      )}
      {findings.length === 0 && (
        <Empty
          icon={review.doubt ? TriangleAlert : CircleCheck}
          title={review.doubt ? "No clean bill" : "No findings"}
        />
      )}
      {findings.length > 0 && shown.length === 0 && (
        <Empty icon={ListFilter} title="No finding matches">
          <button type="button" onClick={() => setFilter(NO_FILTER)}>
            Clear the filters
          </button>
        </Empty>
      )}
      {[...Map.groupBy(shown, ({ list }) => list)].map(([list, members]) => (
        <section key={list} aria-label={LIST_NAMES[list]}>
          {list !== "findings" && <h2>{LIST_NAMES[list]}</h2>}
          {members.map((finding) => (
            <FindingCard key={finding.id} finding={finding} />
          ))}
        </section>
      ))}
    </section>
  );
}
