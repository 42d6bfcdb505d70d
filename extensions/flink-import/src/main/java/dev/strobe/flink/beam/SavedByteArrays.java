package dev.strobe.flink.beam;

import dev.strobe.flink.format.SerializerInfo;
import java.io.IOException;
import org.apache.beam.sdk.coders.ByteArrayCoder;

/** Recognises a state of byte arrays, in which a runner may have wrapped the job's values. */
public final class SavedByteArrays {
  private SavedByteArrays() {}

  /** False if the coder cannot be loaded, which {@link SavedCoders} then reports. */
  public static boolean areWrittenBy(SerializerInfo serializer) {
    try {
      return CoderStream.load(serializer.serialized()).coder() instanceof ByteArrayCoder;
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
      return false;
    }
  }
}
