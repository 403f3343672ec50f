import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReadOnlyBroadcastState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.BroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** {@code State JOB PARALLELISM RECORDS WINDOW_MS}: the twins of sides/state.ts. State is on the heap, and changed in place. */
public final class State {
    private static final int USERS = 10_000;
    private static final Duration SLIDE = Duration.ofMillis(2000);
    private static final Duration GAP = Duration.ofMillis(500);
    private static final Duration REACH = Duration.ofMillis(100);
    private static final MapStateDescriptor<String, Integer> RATES = new MapStateDescriptor<>("rates", Types.STRING, Types.INT);

    public static void main(String[] args) throws Exception {
        Harness.time(env -> build(env.setParallelism(Integer.parseInt(args[1])), args[0], Long.parseLong(args[2]), Duration.ofMillis(Long.parseLong(args[3])))
                .addSink(new Harness.Check<Integer>(digest -> digest)));
    }

    private static DataStream<Integer> build(StreamExecutionEnvironment env, String job, long records, Duration size) {
        // With the default, 200 ms, many seconds of event time pile up in state between watermarks.
        env.getConfig().setAutoWatermarkInterval(20);
        Harness.Maker<Tuple4<Long, String, Double, Long>> maker = switch (job) {
            case "sessions" -> State::visitEvent;
            case "tumbling-stamped" -> State::loneEvent;
            default -> Shape.EVENT.maker();
        };
        DataStream<Tuple4<Long, String, Double, Long>> events = env.addSource(new Harness.Generate<>(maker, records), Shape.EVENT.type());
        if (job.equals("broadcast")) {
            return events.connect(env.addSource(new Harness.Generate<>(Shape.STRING.maker(), USERS), Types.STRING).broadcast(RATES)).process(new Lookup());
        }
        var stamped = events.assignTimestampsAndWatermarks(WatermarkStrategy.<Tuple4<Long, String, Double, Long>>forMonotonousTimestamps()
                .withTimestampAssigner((event, previous) -> event.f3));
        return switch (job) {
            case "tumbling", "tumbling-stamped" -> totals(stamped, TumblingEventTimeWindows.of(size), true);
            case "sliding" -> totals(stamped, SlidingEventTimeWindows.of(size, SLIDE), false);
            case "sessions" -> totals(stamped, EventTimeSessionWindows.withGap(GAP), false);
            case "process" -> byUser(stamped).process(new CountWithTimers(size.toMillis()));
            case "window-join" -> half(stamped, true).join(half(stamped, false))
                    .where(Shape.EVENT.key(), Types.STRING).equalTo(Shape.EVENT.key(), Types.STRING)
                    .window(TumblingEventTimeWindows.of(size)).apply((JoinFunction<Tuple4<Long, String, Double, Long>, Tuple4<Long, String, Double, Long>, Integer>) new Pair(), Types.INT);
            case "interval-join" -> byUser(half(stamped, true)).intervalJoin(byUser(half(stamped, false)))
                    .between(REACH.negated(), REACH).process(new Pair(), Types.INT);
            default -> throw new IllegalArgumentException("unknown job: " + job);
        };
    }

    private static Tuple4<Long, String, Double, Long> loneEvent(long i) {
        var event = Shape.EVENT.maker().make(i);
        event.f3 = 1_700_000_000_000L + i;
        return event;
    }

    private static Tuple4<Long, String, Double, Long> visitEvent(long i) {
        var event = Shape.EVENT.maker().make(i);
        event.f1 = Shape.STRING.maker().make(i % 1000 + 1000 * (i / 20_000));
        return event;
    }

    private static KeyedStream<Tuple4<Long, String, Double, Long>, String> byUser(DataStream<Tuple4<Long, String, Double, Long>> events) {
        return events.keyBy(Shape.EVENT.key(), Types.STRING);
    }

    private static DataStream<Tuple4<Long, String, Double, Long>> half(DataStream<Tuple4<Long, String, Double, Long>> events, boolean left) {
        return events.filter(event -> (event.f0 % (2 * USERS) < USERS) == left);
    }

    private static DataStream<Integer> totals(DataStream<Tuple4<Long, String, Double, Long>> events, WindowAssigner<Object, TimeWindow> windows, boolean ofAmounts) {
        return byUser(events).window(windows).aggregate(new Total(ofAmounts), new DigestTotal());
    }

    private static int mix(int a, int b) {
        int bits = (a * 0x9e3779b1) ^ b;
        return (bits ^ (bits >>> 15)) * 0x85ebca6b;
    }

    private static int digestWindow(String user, long end, int value) {
        return mix(mix(user.hashCode(), (int) end), value);
    }

    /** Twice the sum of the amounts, or a count. */
    public static final class Total implements AggregateFunction<Tuple4<Long, String, Double, Long>, double[], Integer> {
        private final boolean ofAmounts;

        Total(boolean ofAmounts) {
            this.ofAmounts = ofAmounts;
        }

        @Override
        public double[] createAccumulator() {
            return new double[1];
        }

        @Override
        public double[] add(Tuple4<Long, String, Double, Long> event, double[] total) {
            total[0] += ofAmounts ? event.f2 * 2 : 1;
            return total;
        }

        @Override
        public double[] merge(double[] total, double[] other) {
            total[0] += other[0];
            return total;
        }

        @Override
        public Integer getResult(double[] total) {
            return (int) total[0];
        }
    }

    public static final class DigestTotal implements WindowFunction<Integer, Integer, String, TimeWindow> {
        @Override
        public void apply(String user, TimeWindow window, Iterable<Integer> total, Collector<Integer> out) {
            out.collect(digestWindow(user, window.getEnd(), total.iterator().next()));
        }
    }

    public static final class CountWithTimers extends KeyedProcessFunction<String, Tuple4<Long, String, Double, Long>, Integer> {
        private final long size;
        private transient MapState<Long, int[]> counts;

        CountWithTimers(long size) {
            this.size = size;
        }

        @Override
        public void open(OpenContext context) {
            counts = getRuntimeContext().getMapState(new MapStateDescriptor<>("counts", Long.class, int[].class));
        }

        @Override
        public void processElement(Tuple4<Long, String, Double, Long> event, Context context, Collector<Integer> out) throws Exception {
            long end = (event.f3 / size + 1) * size;
            int[] count = counts.get(end);
            if (count == null) {
                counts.put(end, count = new int[1]);
                context.timerService().registerEventTimeTimer(end);
            }
            count[0]++;
        }

        @Override
        public void onTimer(long end, OnTimerContext context, Collector<Integer> out) throws Exception {
            out.collect(digestWindow(context.getCurrentKey(), end, counts.get(end)[0]));
            counts.remove(end);
        }
    }

    public static final class Pair extends ProcessJoinFunction<Tuple4<Long, String, Double, Long>, Tuple4<Long, String, Double, Long>, Integer>
            implements JoinFunction<Tuple4<Long, String, Double, Long>, Tuple4<Long, String, Double, Long>, Integer> {
        @Override
        public Integer join(Tuple4<Long, String, Double, Long> left, Tuple4<Long, String, Double, Long> right) {
            return mix(left.f0.intValue(), right.f0.intValue());
        }

        @Override
        public void processElement(Tuple4<Long, String, Double, Long> left, Tuple4<Long, String, Double, Long> right, Context context, Collector<Integer> out) {
            out.collect(join(left, right));
        }
    }

    /** Flink does not wait for a broadcast side, so events that come before the table is whole are kept. */
    public static final class Lookup extends BroadcastProcessFunction<Tuple4<Long, String, Double, Long>, String, Integer> {
        private final List<Tuple4<Long, String, Double, Long>> early = new ArrayList<>();
        private transient ReadOnlyBroadcastState<String, Integer> whole;
        private int loaded;

        @Override
        public void processElement(Tuple4<Long, String, Double, Long> event, ReadOnlyContext context, Collector<Integer> out) throws Exception {
            if (whole == null) early.add(event.copy());
            else out.collect(digest(event));
        }

        @Override
        public void processBroadcastElement(String user, Context context, Collector<Integer> out) throws Exception {
            var rates = context.getBroadcastState(RATES);
            rates.put(user, user.hashCode() & 0xff);
            if (++loaded < USERS) return;
            whole = rates;
            for (var event : early) out.collect(digest(event));
            early.clear();
        }

        private int digest(Tuple4<Long, String, Double, Long> event) throws Exception {
            return mix(event.f0.intValue(), whole.get(event.f1));
        }
    }
}
