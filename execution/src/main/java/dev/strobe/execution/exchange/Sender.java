package dev.strobe.execution.exchange;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Outlet;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One task's channels along one edge. */
public final class Sender implements Outlet {
  private final ChannelWriter[] channels;
  private final boolean streamed;
  private Marker.@Nullable Progress sent;

  Sender(List<ChannelWriter> channels, boolean streamed) {
    this.channels = channels.toArray(new ChannelWriter[0]);
    this.streamed = streamed;
  }

  @Override
  public int partitions() {
    return channels.length;
  }

  @Override
  public void send(int partition, byte[] record, int length) {
    channels[partition].write(record, length);
  }

  @Override
  public void broadcast(byte[] record) {
    for (ChannelWriter channel : channels) {
      channel.share(record);
    }
  }

  /** Tells every receiver these times, if they are news. */
  public void sendProgress(long watermark, long synchronizedTime) {
    if (sent == null
        || sent.watermark() != watermark
        || sent.synchronizedTime() != synchronizedTime) {
      sent = new Marker.Progress(watermark, synchronizedTime);
      sendToAll(sent);
    }
  }

  public void sendBarrier(Barrier barrier) {
    sendToAll(new Marker.EpochEnd(barrier));
    // Each epoch states its own times, so that a task can start with any epoch's input.
    sent = null;
    announce();
  }

  /** Says that no more is coming for now, so that receivers need not let records gather. */
  public void announce() {
    if (streamed) {
      for (ChannelWriter channel : channels) {
        channel.announce();
      }
    }
  }

  /** A sender whose output reaches this one's channels only through {@link #handOverTo}. */
  Sender holdingBack() {
    return new Sender(Arrays.stream(channels).map(ChannelWriter::holdingBack).toList(), false);
  }

  void handOverTo(Sender real) {
    for (int i = 0; i < channels.length; i++) {
      channels[i].handOverTo(real.channels[i]);
    }
  }

  void discardHeld() {
    for (ChannelWriter channel : channels) {
      channel.discardHeld();
    }
  }

  private void sendToAll(Marker marker) {
    for (ChannelWriter channel : channels) {
      channel.write(marker);
    }
  }
}
