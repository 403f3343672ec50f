import { createCopier } from '#internal/records/copier.js';
import { pack, unpack } from '#internal/records/packing.js';
import { ListReader, ListWriter, ValueList } from '#internal/state/value-list.js';
import { STORED } from '#internal/state/stored-value.js';
import { cross } from '../channels/loopback.js';
import { classes } from './values.js';

const store = (value) => unpack(pack(value, classes, 'record', STORED), classes, STORED);

/** Each way that records leave a thread, as a function from those sent to those that arrive. */
export const waysOut = {
  ring: (records) => cross(records, { classes, bytes: 1 << 20 }),
  packed: (records) => records.map((record) => unpack(pack(record, classes), classes)),
  stored: (records) => records.map(store),
  checkpoint(records) {
    const writer = new ListWriter(classes);
    const list = new ValueList();
    for (const record of records) writer.add(list, record);
    const stored = store(writer.finish(list));
    return new ListReader(classes, stored.words.length).read(stored);
  },
};

export const ways = {
  ...waysOut,
  copy: (records) => records.map(createCopier(classes, () => false)),
};
