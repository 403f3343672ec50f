// Spreadsheets drop leading white space, and East Asian ones take full-width signs for plain ones.
const SIGN = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const EQUALS = /^\s*[=＝]/;
/** These reach other programs, files and sheets. */
const REFERENCE = /[|!｜！]/;

// Each pattern below scans only a run that no other attempt scans, so it takes linear time.
const CALL = /[\p{Lu}\p{Ll}][\d._]*?[(（]/u;
/**
 * Some spreadsheets allow a space before the bracket, but so does `- buy milk (2 pints)`. It is a
 * call if the name is in capitals, or if the brackets hold a string, a cell or more brackets.
 */
const SPACED_CALL =
  /\p{Lu}{2}[\d._]*?\s+?[(（]|[\p{Lu}\p{Ll}][\d._]*?\s+?[(（][^(（)]*?(?:["(（]|[A-Za-z]\$?\d)/u;

/** Whether a spreadsheet could run this cell. csv-stringify's own test also takes `-5%` and `@ann`. */
export function isFormula(text: string): boolean {
  return (
    SIGN.test(text) &&
    (EQUALS.test(text) || REFERENCE.test(text) || CALL.test(text) || SPACED_CALL.test(text))
  );
}
