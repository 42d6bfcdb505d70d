package dev.strobe.s3;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A checkpoint's files as the objects under a prefix. */
record S3Storage(
    S3Client client, String location, String bucket, String prefix, Map<String, String> properties)
    implements CheckpointStorage {
  /** A server that does not know conditional writes ignores the condition. */
  @Override
  public boolean mayOverwrite() {
    return true;
  }

  @Override
  public boolean chargesByRequest() {
    return true;
  }

  @Override
  public void create(String path, Content content) throws IOException {
    try (Upload upload = new Upload(client, bucket, prefix + path)) {
      content.writeTo(upload);
      upload.finishIfAbsent();
    } catch (SdkException | CancellationException e) {
      throw translate(path, e);
    }
  }

  @Override
  public InputStream read(String path) throws IOException {
    return new Download(this, path);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    String start = folder.isEmpty() ? prefix : prefix + folder + "/";
    List<String> keys = new ArrayList<>();
    try {
      for (ListObjectsV2Response page :
          client.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(start).delimiter("/"))) {
        page.contents().forEach(object -> keys.add(object.key()));
        page.commonPrefixes().forEach(common -> keys.add(common.prefix()));
      }
    } catch (SdkException | CancellationException e) {
      throw translate(folder, e);
    }
    // Consoles make an empty object that stands for the folder itself.
    return keys.stream()
        .map(key -> key.substring(start.length()).replaceFirst("/$", ""))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  @Override
  public void delete(String path) throws IOException {
    try {
      client.deleteObject(delete -> delete.bucket(bucket).key(prefix + path));
    } catch (SdkException | CancellationException e) {
      throw translate(path, e);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  /** The client answers an interrupt between two tries with a CancellationException. */
  static IOException translate(String path, RuntimeException failure) {
    IOException translated =
        switch (failure instanceof S3Exception refusal ? refusal.statusCode() : 0) {
          case 403 -> new AccessDeniedException(path, null, failure.getMessage());
          case 404 -> new NoSuchFileException(path, null, failure.getMessage());
          case 412 -> new FileAlreadyExistsException(path);
          case 501 ->
              new AccessDeniedException(
                  path, null, "the server cannot create an object only if it is absent");
          default -> new IOException(failure.getMessage());
        };
    translated.initCause(failure);
    return translated;
  }
}
