package dev.strobe.s3;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Reads an S3 object. A long skip makes a new request, so the skipped bytes are never fetched. */
final class Download extends InputStream {
  /** Reading this much is quicker than a new connection. */
  private static final long NEAR_BYTES = 256 << 10;

  private final S3Storage storage;
  private final String path;
  private final long end;

  /** The number of the last byte to ask for, or empty for all. */
  private final String last;

  private ResponseInputStream<GetObjectResponse> body;
  private long position;

  Download(S3Storage storage, String path) throws IOException {
    this.storage = storage;
    this.path = path;
    this.last = "";
    this.body = get(0);
    this.end = body.response().contentLength();
  }

  /** Asks only for a range, so that the connection can be used again. */
  Download(S3Storage storage, String path, long offset, long length) throws IOException {
    this.storage = storage;
    this.path = path;
    this.last = Long.toString(offset + length - 1);
    this.position = offset;
    this.body = get(offset);
    this.end = offset + body.response().contentLength();
  }

  private ResponseInputStream<GetObjectResponse> get(long from) throws IOException {
    String key = storage.prefix() + path;
    String range = from == 0 && last.isEmpty() ? null : "bytes=" + from + "-" + last;
    try {
      return storage.client().getObject(get -> get.bucket(storage.bucket()).key(key).range(range));
    } catch (SdkException | CancellationException e) {
      throw S3Storage.translate(path, e);
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] bytes, int from, int count) throws IOException {
    try {
      int read = body.read(bytes, from, count);
      if (read < 0 && position < end) {
        // The engine would take an early end for damage, and give up.
        throw new IOException("The download of " + path + " broke off");
      }
      position += Math.max(0, read);
      return read;
    } catch (SdkException | CancellationException e) {
      throw S3Storage.translate(path, e);
    }
  }

  @Override
  public long skip(long count) throws IOException {
    if (count <= NEAR_BYTES || position + count >= end) {
      return super.skip(count);
    }
    body.abort();
    position += count;
    body = get(position);
    return count;
  }

  @Override
  public void close() throws IOException {
    if (end - position > NEAR_BYTES) {
      body.abort();
    } else {
      body.close();
    }
  }
}
