package dev.strobe.operators.files;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.beam.sdk.io.FileBasedSink.FileResult;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.ResourceId;
import org.apache.beam.sdk.values.KV;

/**
 * Syncs the local files that a step has written or renamed, and the folders above them, before the
 * epoch ends. Beam does not, so a commit could outlive a power cut that its files did not.
 *
 * <p>An element is a temporary file's {@link FileResult}, or a destination with a final name.
 */
public final class FileSyncer implements Operator, Receiver<Element<?>> {
  public record Factory() implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new FileSyncer();
    }
  }

  private final Set<Path> unsynced = new LinkedHashSet<>();

  private FileSyncer() {}

  @Override
  public void accept(Element<?> element) {
    ResourceId file =
        element.getValue() instanceof FileResult<?> temporary
            ? temporary.getTempFilename()
            : FileSystems.matchNewResource(
                String.valueOf(((KV<?, ?>) element.getValue()).getValue()), false);
    if (file.getScheme().equals("file")) {
      Path path = Path.of(file.toString()).toAbsolutePath();
      while (path != null && unsynced.add(path)) {
        path = path.getParent();
      }
    }
  }

  @Override
  public void endEpoch(Barrier barrier) throws IOException {
    for (Path path : unsynced) {
      try (FileChannel channel = FileChannel.open(path)) {
        channel.force(true);
      } catch (NoSuchFileException | AccessDeniedException notOurs) {
        // A reader has moved the file on, or the folder is one that this job cannot have made.
      }
    }
    unsynced.clear();
  }
}
