package dev.strobe.execution.exchange;

import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The channels between all tasks of a job that runs in one process. */
public final class LocalExchange implements AutoCloseable {
  private static final int MIN_BUFFER_BYTES = 4 * 1024;
  private static final int MAX_BUFFER_BYTES = 64 * 1024;
  private static final int BUFFERS_PER_CHANNEL = 16;

  /** Whether receivers run while their senders do. */
  public enum Kind {
    STREAMED,
    STORED
  }

  private final Kind kind;
  private final Path spillFolder;
  private final AtomicLong storedAllowance;
  private final int bufferBytes;
  private final List<List<Wiring>> wirings = new ArrayList<>();
  private final List<StoredBuffering> stores = new ArrayList<>();

  /** Joins the tasks of the plan, of which each stage has the given number. */
  public LocalExchange(
      Plan plan, List<Integer> taskCounts, Kind kind, long memoryBytes, Path spillFolder) {
    this.kind = kind;
    this.spillFolder = spillFolder;
    this.storedAllowance = new AtomicLong(memoryBytes);
    long channels = 1;
    for (Edge edge : plan.edges()) {
      channels += (long) taskCounts.get(edge.from().stage()) * taskCounts.get(edge.to().stage());
    }
    long fairBuffer = memoryBytes / channels / BUFFERS_PER_CHANNEL;
    this.bufferBytes = (int) Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, fairBuffer));
    for (int tasks : taskCounts) {
      wirings.add(
          Stream.generate(() -> new Wiring(new Doorbell(), new ArrayList<>(), new ArrayList<>()))
              .limit(tasks)
              .toList());
    }
    plan.edges().forEach(this::connect);
  }

  public Wiring wiringOf(int stage, int partition) {
    return wirings.get(stage).get(partition);
  }

  private void connect(Edge edge) {
    List<Wiring> senders = wirings.get(edge.from().stage());
    List<Wiring> receivers = wirings.get(edge.to().stage());
    // A receiver with no channel would never see a barrier, so a narrow stage feeds all of them.
    boolean oneToOne = edge.kind() == Edge.Kind.FORWARD && senders.size() >= receivers.size();
    for (int i = 0; i < senders.size(); i++) {
      List<Wiring> reached = oneToOne ? List.of(receivers.get(i % receivers.size())) : receivers;
      connect(edge, senders.get(i), reached);
    }
  }

  private void connect(Edge edge, Wiring sender, List<Wiring> receivers) {
    boolean streamed = kind == Kind.STREAMED || edge.kind() == Edge.Kind.BROADCAST;
    StoredBuffering stored = streamed ? null : newStore();
    List<ChannelWriter> writers = new ArrayList<>();
    for (Wiring receiver : receivers) {
      ChannelWriter writer;
      if (stored != null) {
        // The coordinator starts the receiver, so records need not wake anyone.
        writer = new ChannelWriter(stored, new Doorbell(), bufferBytes);
      } else {
        writer =
            new ChannelWriter(stream(edge, sender, receiver), receiver.doorbell(), bufferBytes);
      }
      writers.add(writer);
      receiver.incoming().add(new Wiring.Incoming(edge, writer.openReader()));
    }
    sender.outgoing().add(new Wiring.Outgoing(edge, new Sender(writers, streamed)));
  }

  private Buffering stream(Edge edge, Wiring sender, Wiring receiver) {
    if (edge.kind() == Edge.Kind.BROADCAST) {
      return Buffering.UNLIMITED;
    }
    long capacity = (long) bufferBytes * BUFFERS_PER_CHANNEL;
    return new StreamedBuffering(capacity, sender.doorbell(), receiver.doorbell());
  }

  private StoredBuffering newStore() {
    StoredBuffering store =
        new StoredBuffering(storedAllowance, spillFolder.resolve("exchange-" + stores.size()));
    stores.add(store);
    return store;
  }

  @Override
  public void close() {
    stores.forEach(StoredBuffering::close);
  }
}
