import { plainText } from './terminal-text.js';

/** Text for an element or an attribute. XML has no way to write some characters at all. */
export function xml(text: string): string {
  return plainText(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, '\ufffd')
    .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
