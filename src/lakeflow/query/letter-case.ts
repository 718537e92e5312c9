// Spark ignores the letter case of a column's name, so queries hold it in lower case. Python's `df.columns` keeps it.

/** Kept beside the expression or the step that gives the name, so that it changes no fingerprint. */
const cases = new WeakMap<object, string>();

export function withCase<Namer extends object>(namer: Namer, written: string): Namer {
  cases.set(namer, written);
  return namer;
}

/** The lower-cased `name` as `namer` writes it, if that is known. */
export function caseOf(namer: object, name: string): string | undefined {
  const written = cases.get(namer)?.replaceAll('`', '').slice(-name.length);
  return written?.toLowerCase() === name ? written : undefined;
}
