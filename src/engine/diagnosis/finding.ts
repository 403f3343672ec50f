/** Something that holds a job back. */
export interface Finding {
  kind: 'bottleneck' | 'skew' | 'few-keys';
  operator: string;
  /** What was seen. */
  message: string;
  /** The change to try. */
  advice: string;
  /** The commonest keys of a sample, as text, each with its share of the records. */
  keys?: { key: string; share: number }[];
}
