// Spreadsheets drop leading white space, and East Asian ones take full-width signs for plain ones.
// Those are escaped here: one wide character would double the bundle's text in every thread.
const SIGN = /^(?:[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;
const EQUALS = /^\s*[=\uff1d]/;
/** These reach other programs, files and sheets. */
const REFERENCE = /[|!\uff5c\uff01]/;

// Each pattern below scans only a run that no other attempt scans, so it takes linear time.
const CALL = /[\p{Lu}\p{Ll}][\d._]*?[(\uff08]/u;
/**
 * Some spreadsheets allow a space before the bracket, but so does `- buy milk (2 pints)`. It is a
 * call if the name is in capitals, or if the brackets hold a string, a cell or more brackets.
 */
const SPACED_CALL =
  /\p{Lu}{2}[\d._]*?\s+?[(\uff08]|[\p{Lu}\p{Ll}][\d._]*?\s+?[(\uff08][^(\uff08)]*?(?:["(\uff08]|[A-Za-z]\$?\d)/u;

/** Whether a spreadsheet could run this cell. csv-stringify's own test also takes `-5%` and `@ann`. */
export function isFormula(text: string): boolean {
  return (
    SIGN.test(text) &&
    (EQUALS.test(text) || REFERENCE.test(text) || CALL.test(text) || SPACED_CALL.test(text))
  );
}
