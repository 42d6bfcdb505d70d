package dev.strobe.operators.source;

import java.io.IOException;
import java.util.Optional;
import org.apache.beam.sdk.io.Source;
import org.jspecify.annotations.Nullable;

/** Says how a source differs from the one whose splits another runner has saved. */
public final class SourceMismatch extends IOException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String setting;

  SourceMismatch(String change, @Nullable String setting) {
    super(change);
    this.setting = setting;
  }

  static SourceMismatch ofClass(ForeignSplit saved, Source<?> source, @Nullable String setting) {
    return new SourceMismatch(
        "the source was %s, and is now %s"
            .formatted(saved.className(), source.getClass().getName()),
        setting);
  }

  /** The setting whose change the user may accept, if the splits can be of use at all. */
  public Optional<String> setting() {
    return Optional.ofNullable(setting);
  }
}
