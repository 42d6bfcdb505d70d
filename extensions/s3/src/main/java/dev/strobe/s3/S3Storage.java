package dev.strobe.s3;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Checkpoint storage on S3, where each file is an object under a prefix. */
record S3Storage(
    S3Client client, String location, String bucket, String prefix, Map<String, String> properties)
    implements CheckpointStorage {
  private static final Logger LOG = LoggerFactory.getLogger(S3Storage.class);
  private static final Set<String> WARNED_OF_VERSIONS = ConcurrentHashMap.newKeySet();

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
  public InputStream read(String path, long offset, long length) throws IOException {
    return new Download(this, path, offset, length);
  }

  @Override
  public long size(String path) throws IOException {
    try {
      return client.headObject(head -> head.bucket(bucket).key(prefix + path)).contentLength();
    } catch (SdkException | CancellationException e) {
      throw translate(path, e);
    }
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

  /** Frees the parts of uploads that earlier owners did not finish. */
  @Override
  public void takeOver(long generation) throws IOException {
    try {
      for (MultipartUpload upload :
          client
              .listMultipartUploadsPaginator(list -> list.bucket(bucket).prefix(prefix))
              .uploads()) {
        if (FileId.parse(upload.key().substring(prefix.length()))
            .filter(file -> file.generation() < generation)
            .isPresent()) {
          client.abortMultipartUpload(
              abort -> abort.bucket(bucket).key(upload.key()).uploadId(upload.uploadId()));
        }
      }
    } catch (SdkException | CancellationException e) {
      throw new IOException(
          "Unfinished uploads cannot be freed. Allow s3:ListBucketMultipartUploads and s3:AbortMultipartUpload. (%s)"
              .formatted(e.getMessage()),
          e);
    }
  }

  /**
   * In a bucket with versioning, a plain delete would keep the bytes, and add a marker that every
   * later listing has to pass. An object is written once, so it has just one version to delete.
   */
  @Override
  public void delete(String path) throws IOException {
    try {
      String version =
          client.headObject(head -> head.bucket(bucket).key(prefix + path)).versionId();
      if (version == null || !deleteVersion(path, version)) {
        client.deleteObject(delete -> delete.bucket(bucket).key(prefix + path));
      }
    } catch (SdkException | CancellationException e) {
      IOException failure = translate(path, e);
      if (!(failure instanceof NoSuchFileException)) {
        throw failure;
      }
    }
  }

  /** Returns false if the bucket forbids deleting versions. */
  private boolean deleteVersion(String path, String version) {
    try {
      client.deleteObject(delete -> delete.bucket(bucket).key(prefix + path).versionId(version));
      return true;
    } catch (S3Exception e) {
      if (e.statusCode() != HttpStatusCode.FORBIDDEN) {
        throw e;
      }
      if (WARNED_OF_VERSIONS.add(location)) {
        LOG.warn(
            "Old versions and delete markers will pile up at {}, and slow the job down. Allow s3:DeleteObjectVersion, or have a lifecycle rule expire them. ({})",
            location,
            e.getMessage());
      }
      return false;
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
