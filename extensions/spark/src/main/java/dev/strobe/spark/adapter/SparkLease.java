package dev.strobe.spark.adapter;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.util.ShutdownHookManager;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/** One job's handle on the shared Spark context. Closing it releases the context. */
public final class SparkLease implements AutoCloseable {
  /** Long enough for an executor to fetch the job's jars. */
  public static final long SLOT_TIMEOUT_SECONDS = 180;

  private final SparkContext context;

  public SparkLease(SparkSettings settings) {
    this.context = SparkContexts.acquire(settings);
  }

  public String master() {
    return context.master();
  }

  /** Whether tasks run in this JVM. */
  public boolean isLocal() {
    return context.isLocal();
  }

  public boolean isStopped() {
    return context.isStopped();
  }

  public boolean speculates() {
    return context.conf().getBoolean(SparkSettings.SPECULATION, false);
  }

  /** How many tasks can run at once, on the executors that are there now. */
  public int slots() {
    return context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
  }

  /** Whether Spark is local, or has all the cores of {@code spark.cores.max} if that is set. */
  public boolean hasAllItsCores() {
    return isLocal() || slots() >= context.conf().getInt("spark.cores.max", Integer.MAX_VALUE);
  }

  /** The executors that are alive now. */
  public List<ExecutorRef> executors() {
    Set<String> alive =
        isLocal()
            ? Set.of(context.env().executorId())
            : Set.copyOf(CollectionConverters.asJava(context.getExecutorIds()));
    return CollectionConverters.asJava(
            context.env().blockManager().master().getMemoryStatus().keySet())
        .stream()
        .filter(manager -> alive.contains(manager.executorId()))
        .map(manager -> new ExecutorRef(manager.executorId(), manager.host()))
        .sorted(Comparator.comparing(ExecutorRef::id))
        .toList();
  }

  /** How many tasks can run at once on an executor, or 0 if Spark does not know it yet. */
  public int slotsOf(String executor) {
    return isLocal()
        ? slots()
        : CollectionConverters.asJava(context.statusStore().executorList(true)).stream()
            .filter(summary -> summary.id().equals(executor))
            .mapToInt(summary -> summary.maxTasks())
            .sum();
  }

  /** Whether Spark starts no more tasks on the executor, because that is about to go. */
  public boolean isDecommissioned(String executor) {
    return context.taskScheduler().getExecutorDecommissionState(executor).isDefined();
  }

  /** Sets how many executors the cluster should give this context. None is taken away. */
  public void requestExecutors(int total) {
    boolean unused =
        context.requestTotalExecutors(total, 0, scala.collection.immutable.Map$.MODULE$.empty());
  }

  public void killExecutors(List<String> executors) {
    boolean unused = context.killExecutors(CollectionConverters.asScala(executors).toList());
  }

  public void addJar(Path jar) {
    context.addJar(jar.toUri().toString());
  }

  /** The file names of the jars that executors fetch. */
  public Set<String> jarNames() {
    return CollectionConverters.asJava(context.listJars()).stream()
        .map(uri -> uri.substring(uri.lastIndexOf('/') + 1))
        .collect(Collectors.toSet());
  }

  /**
   * The file names of the jars that are part of the cluster's Spark. {@link ListJars} must be
   * staged.
   */
  public Set<String> installedJarNames() throws InterruptedException {
    Future<List<String[]>> names =
        new JavaSparkContext(context).parallelize(List.of(0), 1).map(new ListJars()).collectAsync();
    try {
      return Set.copyOf(List.of(names.get(SLOT_TIMEOUT_SECONDS, TimeUnit.SECONDS).get(0)));
    } catch (ExecutionException e) {
      throw new IllegalArgumentException(
          "The executors cannot run Strobe's code. They need Spark 4.3 and Java 17 or later.", e);
    } catch (TimeoutException e) {
      throw noFreeSlot();
    } finally {
      names.cancel(true);
    }
  }

  public static IllegalArgumentException noFreeSlot() {
    return new IllegalArgumentException(
        "Spark has not run the job's first task within %d seconds. If other jobs of this JVM hold an executor's slots, give them a lower --parallelism."
            .formatted(SLOT_TIMEOUT_SECONDS));
  }

  /** A folder that lasts as long as the context does. */
  public Path temporaryFolder() {
    return Path.of(org.apache.spark.SparkFiles.getRootDirectory());
  }

  public SparkJob submit(JobGraph graph) {
    return new SparkJob(context, graph);
  }

  /** Calls the listener with the executor's id and Spark's reason, until the result is run. */
  public Runnable whenExecutorIsLost(BiConsumer<String, String> listener) {
    SparkListener sparkListener =
        new SparkListener() {
          @Override
          public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
            listener.accept(removed.executorId(), removed.reason());
          }
        };
    context.addSparkListener(sparkListener);
    return () -> context.removeSparkListener(sparkListener);
  }

  /** Runs the action as the JVM exits, before Spark stops. Running the result cancels that. */
  public Runnable beforeExit(Runnable action) {
    // A local master's executor stops at the default priority, and would then refuse all tasks.
    Object hook =
        ShutdownHookManager.addShutdownHook(
            ShutdownHookManager.DEFAULT_SHUTDOWN_PRIORITY() + 1,
            () -> {
              action.run();
              return BoxedUnit.UNIT;
            });
    return () -> ShutdownHookManager.removeShutdownHook(hook);
  }

  @Override
  public void close() {
    SparkContexts.release(context);
  }
}
