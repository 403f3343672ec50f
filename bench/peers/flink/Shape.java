import java.util.Arrays;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;

/** The twins of src/bench/shapes.ts, with Flink's fastest serialisers: how record i is made, its key and its digest. */
record Shape<T, K>(Harness.Maker<T> maker, TypeInformation<T> type, KeySelector<T, K> key, TypeInformation<K> keyType, Harness.Digest<T> digest) {
    private static final int WORD_COUNT = 10_000;
    private static final String[] WORDS = new String[WORD_COUNT];

    static {
        Arrays.setAll(WORDS, k -> "word-" + k);
    }

    static final Shape<Long, Long> NUMBER = new Shape<>(i -> i, Types.LONG, n -> n, Types.LONG, Long::intValue);
    static final Shape<String, String> STRING = new Shape<>(Shape::word, Types.STRING, s -> s, Types.STRING, Shape::digestText);
    static final Shape<Tuple2<String, Integer>, String> TUPLE = new Shape<>(
            i -> Tuple2.of(word(i), 1), Types.TUPLE(Types.STRING, Types.INT), t -> t.f0, Types.STRING, t -> digestText(t.f0) + t.f1);
    /** {id, user, amount, ts}, keyed by user. */
    static final Shape<Tuple4<Long, String, Double, Long>, String> EVENT = new Shape<>(
            i -> Tuple4.of(i, word(i), (i % 1000) + 0.5, 1_700_000_000_000L + i / 100),
            Types.TUPLE(Types.LONG, Types.STRING, Types.DOUBLE, Types.LONG), e -> e.f1, Types.STRING,
            e -> (int) (e.f0 + digestText(e.f1) + (long) (e.f2 * 2) + e.f3));

    static Shape<?, ?> named(String name) {
        return Map.of("number", NUMBER, "string", STRING, "tuple", TUPLE, "event", EVENT).get(name);
    }

    static int digestText(String text) {
        return text.length() + text.charAt(text.length() - 1);
    }

    private static String word(long i) {
        return WORDS[(int) (i * 7919 % WORD_COUNT)];
    }
}
