import java.util.Locale;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * <pre>
 * Peer exchange STRATEGY SHAPE UP DOWN RECORDS   records cross one unchained edge
 * Peer wordcount MODE PARALLELISM FILE           lower-cased [a-z]+ words, STREAMING or BATCH
 * Peer hello                                     six strings through a shuffle; time the process
 * </pre>
 */
public final class Peer {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "exchange" -> Harness.time(env -> exchange(env, args[1], Shape.named(args[2]),
                    Integer.parseInt(args[3]), Integer.parseInt(args[4]), Long.parseLong(args[5])));
            case "wordcount" -> Harness.time(env -> wordCount(
                    env.setRuntimeMode(RuntimeExecutionMode.valueOf(args[1])).setParallelism(Integer.parseInt(args[2])), args[3]));
            case "hello" -> {
                StreamExecutionEnvironment env = Harness.environment().setParallelism(3);
                env.fromData("lilei", "lili", "lucy", "hanmeimei", "java", "flink").shuffle().print();
                env.execute();
            }
            default -> throw new IllegalArgumentException("unknown job: " + args[0]);
        }
    }

    private static <T, K> void exchange(StreamExecutionEnvironment env, String strategy, Shape<T, K> shape, int up, int down, long records) {
        DataStream<T> source = env.addSource(new Harness.Generate<>(shape.maker(), records), shape.type()).setParallelism(up);
        DataStream<T> routed = switch (strategy) {
            case "keyBy" -> source.keyBy(shape.key(), shape.keyType());
            case "shuffle" -> source.shuffle();
            case "rebalance" -> source.rebalance();
            case "rescale" -> source.rescale();
            case "broadcast" -> source.broadcast();
            case "global" -> source.global();
            case "forward" -> source.forward();
            case "custom" -> source.partitionCustom((key, n) -> (key.hashCode() & 0x7fffffff) % n, shape.key());
            default -> throw new IllegalArgumentException("unknown strategy: " + strategy);
        };
        routed.addSink(new Harness.Check<>(shape.digest())).setParallelism(down).disableChaining();
    }

    private static void wordCount(StreamExecutionEnvironment env, String file) {
        env.fromSource(FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(file)).build(), WatermarkStrategy.noWatermarks(), "lines")
                .map(new Harness.StartClock())
                .flatMap((String line, Collector<Tuple2<String, Long>> out) -> {
                    String lower = line.toLowerCase(Locale.ROOT);
                    for (int i = 0, start = 0; i <= lower.length(); i++) {
                        if (i < lower.length() && lower.charAt(i) >= 'a' && lower.charAt(i) <= 'z') continue;
                        if (i > start) out.collect(Tuple2.of(lower.substring(start, i), 1L));
                        start = i + 1;
                    }
                }, Types.TUPLE(Types.STRING, Types.LONG))
                .keyBy(pair -> pair.f0, Types.STRING)
                .sum(1)
                .addSink(new Harness.Check<Tuple2<String, Long>>(pair -> Shape.digestText(pair.f0) * pair.f1.intValue()));
    }
}
