package dev.strobe.state;

import dev.strobe.state.format.Content;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Storage whose calls end when their thread is interrupted or no answer comes. Storage clients
 * promise neither: a call to a lost NFS server, for example, never returns.
 */
record TimeLimitedStorage(CheckpointStorage storage, Duration limit, ThreadPool threads)
    implements CheckpointStorage {
  private static final Logger LOG = LoggerFactory.getLogger(TimeLimitedStorage.class);
  private static final Duration SHORT_LIMIT = Duration.ofSeconds(10);

  /** The limit applies to time without progress, so a long transfer does not exceed it. */
  TimeLimitedStorage(CheckpointStorage storage, Duration limit) {
    this(storage, limit, new ThreadPool("storage", Executors::newCachedThreadPool));
  }

  /** The same storage, for work that is not worth a long wait. */
  TimeLimitedStorage withShortLimit() {
    return new TimeLimitedStorage(storage, SHORT_LIMIT, threads);
  }

  @Override
  public String location() {
    return storage.location();
  }

  @Override
  public Map<String, String> properties() {
    return storage.properties();
  }

  @Override
  public boolean mayOverwrite() {
    return storage.mayOverwrite();
  }

  @Override
  public boolean chargesByRequest() {
    return storage.chargesByRequest();
  }

  @Override
  public void takeOver(long generation) throws IOException {
    run(call -> storage.takeOver(generation));
  }

  @Override
  public void create(String path, Content content) throws IOException {
    run(call -> storage.create(path, out -> content.writeTo(reportingTo(call, out))));
  }

  @Override
  public void createUnsynced(String path, Content content) throws IOException {
    run(call -> storage.createUnsynced(path, content));
  }

  @Override
  public InputStream read(String path) throws IOException {
    return new Input(get(call -> storage.read(path)));
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return get(call -> storage.list(folder));
  }

  @Override
  public void delete(String path) throws IOException {
    run(call -> storage.delete(path));
  }

  @Override
  public void close() {
    if (!threads.executor().isShutdown()) {
      try {
        release(storage);
      } finally {
        // Wait only briefly, since a call may never return.
        threads.close(Duration.ofSeconds(1).toNanos());
      }
    }
  }

  /**
   * Closes a resource even on an interrupted thread. A failure affects no data, so it is logged.
   */
  private void release(AutoCloseable resource) {
    boolean interrupted = Thread.interrupted();
    try {
      withShortLimit().run(call -> resource.close());
    } catch (IOException e) {
      LOG.warn("Cannot close a connection to {}: {}", location(), e.toString());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private interface Action {
    void run(StorageCall call) throws Exception;
  }

  private void run(Action action) throws IOException {
    boolean unused =
        get(
            call -> {
              action.run(call);
              return true;
            });
  }

  private <T> T get(StorageCall.Work<T> work) throws IOException {
    return new StorageCall().run(work, threads.executor(), limit);
  }

  private static OutputStream reportingTo(StorageCall call, OutputStream stream) {
    return new FilterOutputStream(stream) {
      @Override
      public void write(byte[] bytes, int from, int count) throws IOException {
        out.write(bytes, from, count);
        call.progress();
      }
    };
  }

  private final class Input extends InputStream {
    private final InputStream in;

    Input(InputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return get(call -> in.read());
    }

    @Override
    public int read(byte[] bytes, int from, int count) throws IOException {
      return get(call -> in.read(bytes, from, count));
    }

    @Override
    public long skip(long count) throws IOException {
      return get(call -> in.skip(count));
    }

    @Override
    public void close() {
      release(in);
    }
  }
}
