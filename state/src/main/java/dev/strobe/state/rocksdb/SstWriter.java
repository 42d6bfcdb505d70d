package dev.strobe.state.rocksdb;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.rocksdb.CompressionType;
import org.rocksdb.EnvOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Writes sorted entries straight into one of RocksDB's table files. */
public final class SstWriter implements AutoCloseable {
  /** As in a running job, the first few gigabytes are read faster without compression. */
  public static final long UNCOMPRESSED_BYTES = 2L << 30;

  private static final int BUFFER_BYTES = 128 << 10;

  private final Path file;
  private final EnvOptions environment = new EnvOptions().setAllowFallocate(false);
  private final Options options;
  private final SstFileWriter writer;

  // Native code reads these in place, while it would copy an array.
  private final ByteBuffer keys = ByteBuffer.allocateDirect(BUFFER_BYTES);
  private final ByteBuffer values = ByteBuffer.allocateDirect(BUFFER_BYTES);

  SstWriter(RocksSettings settings, Path file, boolean compresses) {
    this.file = file;
    options =
        new Options(settings.options())
            .setBottommostCompressionType(
                compresses ? CompressionType.LZ4_COMPRESSION : CompressionType.NO_COMPRESSION);
    writer = new SstFileWriter(environment, options);
    try {
      writer.open(file.toString());
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    }
  }

  /** The key must be greater than the one before. The value is stored as in {@link RocksBatch}. */
  public void put(int keyGroup, byte[] key, byte[] value) {
    try {
      int stored = Character.BYTES + value.length;
      if (Math.max(key.length, stored) > BUFFER_BYTES) {
        writer.put(key, ByteBuffer.allocate(stored).putChar((char) keyGroup).put(value).array());
      } else {
        writer.put(
            keys.clear().put(key).flip(),
            values.clear().putChar((char) keyGroup).put(value).flip());
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  /** Completes the file, which must have an entry. */
  public void finish() {
    try {
      writer.finish();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    writer.close();
    options.close();
    environment.close();
  }

  private UncheckedIOException failure(RocksDBException cause) {
    return new UncheckedIOException(
        "Cannot write the scratch file %s (%s). If its disk is full, set -Djava.io.tmpdir."
            .formatted(file, cause.getMessage()),
        new IOException(cause));
  }
}
