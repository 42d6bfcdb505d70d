package dev.strobe.operators.beam;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGbkResultSchema;

/**
 * All that the engine assumes of Beam's private classes, members and names. A name that no longer
 * matches fails in silence, so tests check them. {@code BeamInternalsTest} checks those of Beam's
 * core, on every supported Beam. {@code SqlInternalsTest} and {@code JdbcIoInternalsTest}, in
 * {@code testing/io-tests}, check those of SQL and JdbcIO, on the newest Beam only. {@code
 * test_internals.py} checks Python's.
 *
 * <p>Other modules have their own lists, each of which names its test: {@code KafkaIoInternals},
 * {@code KinesisIoInternals}, {@code SqsIoInternals}, {@code IcebergIoInternals}, {@code
 * PubsubSource}, Debezium's {@code BeamReader} and {@code HarnessInternals}.
 */
public final class BeamInternals {
  /** The key, in a ParDo's display data, of the name of its DoFn's class. */
  public static final String DO_FN_KEY = "fn";

  /** Text that the namespace of {@link #DO_FN_KEY} contains, in every SDK. */
  public static final String PAR_DO_NAMESPACE = ".ParDo";

  /** The key in the display data of a read that has a time limit. */
  public static final String MAX_READ_TIME_KEY = "maxReadTime";

  /** The part that Java adds to a ParDo's name, with the name of the DoFn's class. */
  public static final Pattern DO_FN_IN_NAME = Pattern.compile("/ParMultiDo\\([^()]*\\)");

  /** What follows "Lambda" in the name of a combine whose function is one, with Beam's number. */
  public static final Pattern LAMBDA_IN_NAME =
      Pattern.compile("(?<=Lambda)(?:\\$\\d+)?/0x\\p{XDigit}+\\)\\d*");

  /** The name of a step of a SQL query: its kind, as the first group, and a number. */
  public static final Pattern SQL_STEP = Pattern.compile("(Beam[A-Za-z]+Rel_)\\d+");

  /** The field of {@link JavaClass#SEQUENCE_SOURCE} that has its first number. */
  public static final String SEQUENCE_START = "start";

  /** The field of {@link JavaClass#SEQUENCE_SOURCE} that has the distance between its numbers. */
  public static final String SEQUENCE_STRIDE = "stride";

  /** The field of {@link JavaClass#CREATE_SOURCE} that lists its encoded elements. */
  public static final String CREATED_ELEMENTS = "allElementsBytes";

  /** The field in which an anonymous class in {@link JavaClass#CREATE} holds a sole element. */
  public static final String CREATED_ELEMENT = "val$encodedElement";

  /** A field of {@link JavaClass#WATCH_RESTRICTION}, whose constructor takes each in order. */
  public static final String POLL_WATERMARK = "pollWatermark";

  /** The private method with which {@code SimpleDoFnRunner} processes an element in one window. */
  public static final String PROCESS_IN_ONE_WINDOW = "invokeProcessElement";

  /** The option of a schema whose rows are encoded without a header. */
  public static final String STATIC_ENCODING_OPTION = "beam:option:row:static_encoding";

  /** The state id under which Beam's own grouping keeps a window's values or accumulator. */
  public static final String BUFFER_STATE = "buf";

  /** The state id under which Beam's grouping notes where each merged window keeps its state. */
  public static final String MERGE_TREE_STATE = "tree";

  public static final String JAVA_IO_PACKAGE = "org.apache.beam.sdk.io.";
  public static final String PYTHON_IO_PACKAGE = "apache_beam.io.";
  public static final List<String> IO_PACKAGES =
      List.of(JAVA_IO_PACKAGE, "org.apache.beam.io.", PYTHON_IO_PACKAGE);

  /** Part of the class name of the DoFn in which an IO waits for an empty view of its own rows. */
  public static final String FUSION_BREAK = "$Reparallelize$";

  /** Part of the name of the step beside that DoFn which drops all rows, and so makes the view. */
  public static final String FUSION_BREAK_FILTER = "/Consume/";

  /** The annotation in which Python gives a transform's class. */
  public static final String PYTHON_TYPE = "python_type";

  /** The end of the name of the step that emits the source of Python's {@code Read}. */
  public static final String PYTHON_EMIT_SOURCE = "EmitSource";

  /** A class of the Java SDK that Strobe knows by its name. */
  public enum JavaClass {
    COUNT_ACCUMULATOR_CODER("transforms.Count$CountFn$1"),
    CREATE("transforms.Create$Values"),
    CREATE_SOURCE("transforms.Create$Values$CreateSource"),
    /** Flushes its batch when a window expires, and does nothing else then. */
    GROUP_INTO_BATCHES_FN("transforms.GroupIntoBatches$GroupIntoBatchesDoFn"),
    /** Sorts each group of a CoGroupByKey into its sides. */
    JOIN_RESULT_FN("transforms.join.CoGroupByKey$ConstructCoGbkResultFn"),
    /** Combines for {@code View.asSingleton}, and throws when it meets a second element. */
    SINGLETON_COMBINE_FN("transforms.View$SingletonCombineFn"),
    /** Makes the view of a signal for {@code Wait.on}. */
    WAIT_FN("transforms.Wait$CollectWindowsFn"),
    WATCH_POLL_FN("transforms.Watch$WatchGrowthFn"),
    WATCH_RESULTS_FN("transforms.Watch$PollResultSplitFn"),
    WATCH_RESTRICTION("transforms.AutoValue_Watch_PollingGrowthState"),
    SEQUENCE_SOURCE("io.CountingSource$UnboundedCountingSource"),
    /** Holds the source of a read that has not been made primitive. */
    SOURCE_EMITTER("io.Read$OutputSingleSource"),
    TIMED_READ_FN("io.BoundedReadFromUnboundedSource$ReadFn"),
    /** The element that a time-limited read shuffles. It holds the source. */
    TIMED_READ_SHARD("io.BoundedReadFromUnboundedSource$Shard"),
    /** Gives temporary files their final names. */
    FINALIZE_FILES_FN("io.WriteFiles$FinalizeTempFileBundles$FinalizeFn"),
    WRITE_SHARDED_FILES_FN("io.WriteFiles$WriteShardsIntoTempFilesFn"),
    WRITE_UNSHARDED_FILES_FN("io.WriteFiles$WriteUnshardedTempFilesFn");

    private final String className;

    JavaClass(String nameInSdk) {
      this.className = "org.apache.beam.sdk." + nameInSdk;
    }

    public String className() {
      return className;
    }

    public boolean is(Class<?> type) {
      return type.getName().equals(className);
    }

    public boolean isClassOf(Object object) {
      return is(object.getClass());
    }
  }

  /** A class of the Python SDK that Strobe knows by its name. {@code test_internals.py} checks. */
  public enum PythonClass {
    /** The DoFn around a plain function. */
    FUNCTION_FN("transforms.core.CallableWrapperDoFn"),
    RESHUFFLE_PER_KEY("transforms.util.ReshufflePerKey"),
    WAIT_ON("transforms.util.WaitOn"),
    WRITE_TO_FILES("io.fileio.WriteToFiles"),
    /** The DoFn of {@code WriteToFiles} that numbers a group's files as it meets them. */
    MOVE_FILES_FN("io.fileio._MoveTempFilesIntoFinalDestinationFn"),
    WRITE_IMPL("io.iobase.WriteImpl"),
    /** A DoFn of {@code WriteToText} and its like, when their input is unbounded. */
    STREAMING_FINALIZE_FN("io.iobase._PreFinalizeWindowedBundleDoFn");

    private final String className;

    PythonClass(String nameInSdk) {
      this.className = "apache_beam." + nameInSdk;
    }

    public String className() {
      return className;
    }
  }

  private BeamInternals() {}

  /** The private constructor that makes a join's result from a schema and a list of its sides. */
  public static Optional<MethodHandle> joinResultConstructor() {
    try {
      return Optional.of(
          MethodHandles.privateLookupIn(CoGbkResult.class, MethodHandles.lookup())
              .findConstructor(
                  CoGbkResult.class,
                  MethodType.methodType(void.class, CoGbkResultSchema.class, List.class)));
    } catch (ReflectiveOperationException anotherBeam) {
      return Optional.empty();
    }
  }
}
