import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;

/**
 * Flink at its best on one machine: warm JIT, object reuse, no checkpoints, and a clock that runs only
 * from the first record made to the last sink's end. A job starts with Generate or StartClock, and
 * ends in Check.
 */
final class Harness {
    private static final int RUNS = Integer.parseInt(System.getenv().getOrDefault("PEER_RUNS", "3"));
    private static final AtomicLong STARTED = new AtomicLong();
    private static final AtomicLong ENDED = new AtomicLong();
    private static final AtomicLong RECEIVED = new AtomicLong();
    private static final AtomicLong CHECKSUM = new AtomicLong();

    interface Job {
        void build(StreamExecutionEnvironment env);
    }

    interface Maker<T> extends Serializable {
        T make(long i);
    }

    interface Digest<T> extends Serializable {
        int of(T record);
    }

    /** Prints a JSON line per run. The caller checks each tally, and drops the warm-up runs. */
    static void time(Job job) throws Exception {
        for (int run = 0; run < RUNS; run++) {
            STARTED.set(Long.MAX_VALUE);
            ENDED.set(Long.MIN_VALUE);
            RECEIVED.set(0);
            CHECKSUM.set(0);
            StreamExecutionEnvironment env = environment();
            job.build(env);
            env.execute();
            System.out.printf(Locale.ROOT, "{\"ms\":%.3f,\"received\":%d,\"checksum\":%d,\"peakBytes\":%s}%n",
                    (ENDED.get() - STARTED.get()) / 1e6, RECEIVED.get(), CHECKSUM.intValue(), peakBytes());
        }
    }

    /** Peak resident memory, or null where there is no /proc to ask. */
    private static Long peakBytes() throws Exception {
        var status = Paths.get("/proc/self/status");
        if (!Files.exists(status)) return null;
        return Files.readAllLines(status).stream().filter(line -> line.startsWith("VmHWM"))
                .map(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024).findFirst().orElse(null);
    }

    static StreamExecutionEnvironment environment() {
        return StreamExecutionEnvironment.createLocalEnvironment(Configuration.fromMap(Map.of(
                "pipeline.object-reuse", "true",
                "rest.address", "localhost",
                "rest.bind-address", "localhost",
                "jobmanager.bind-host", "localhost",
                "taskmanager.bind-host", "localhost",
                "taskmanager.host", "localhost",
                "taskmanager.memory.managed.size", "1g")));
    }

    static final class Generate<T> extends RichParallelSourceFunction<T> {
        private final Maker<T> maker;
        private final long records;

        Generate(Maker<T> maker, long records) {
            this.maker = maker;
            this.records = records;
        }

        @Override
        public void run(SourceContext<T> context) {
            var task = getRuntimeContext().getTaskInfo();
            STARTED.accumulateAndGet(System.nanoTime(), Math::min);
            int step = task.getNumberOfParallelSubtasks();
            for (long i = task.getIndexOfThisSubtask(); i < records; i += step) context.collect(maker.make(i));
        }

        @Override
        public void cancel() {}
    }

    static final class StartClock extends RichMapFunction<String, String> {
        @Override
        public void open(OpenContext context) {
            STARTED.accumulateAndGet(System.nanoTime(), Math::min);
        }

        @Override
        public String map(String line) {
            return line;
        }
    }

    /** The twin of tallySink in src/bench/checked-run.ts. */
    static final class Check<T> extends RichSinkFunction<T> {
        private final Digest<T> digest;
        private long received;
        private int checksum;

        Check(Digest<T> digest) {
            this.digest = digest;
        }

        @Override
        public void invoke(T value, Context context) {
            received++;
            checksum += digest.of(value);
        }

        @Override
        public void finish() {
            ENDED.accumulateAndGet(System.nanoTime(), Math::max);
            RECEIVED.addAndGet(received);
            CHECKSUM.addAndGet(checksum);
        }
    }
}
