import { createCopier } from '#internal/records/copier.js';
import { pack, unpack } from '#internal/records/packing.js';
import { ListReader, ListWriter, ValueList } from '#internal/records/value-list.js';
import { cross } from '../channels/loopback.js';
import { classes } from './values.js';

/** Each way that records leave a thread, as a function from those sent to those that arrive. */
export const waysOut = {
  ring: (records) => cross(records, { classes, bytes: 1 << 20 }),
  packed: (records) => records.map((record) => unpack(pack(record, classes), classes)),
  checkpoint(records) {
    const writer = new ListWriter(classes);
    const list = new ValueList();
    for (const record of records) writer.add(list, record);
    const stored = unpack(pack(writer.finish(list), classes), classes);
    return new ListReader(classes, stored.words.length).read(stored);
  },
};

export const ways = {
  ...waysOut,
  copy: (records) => records.map(createCopier(classes, () => false)),
};
