package dev.strobe.examples.cli;

import java.io.IOException;
import java.io.PrintStream;
import org.apache.beam.sdk.options.PipelineOptions;

/** A pipeline that can be run from the command line. */
public interface Example<O extends PipelineOptions> {
  /** One sentence for {@code --help}. */
  String summary();

  Class<O> optionsType();

  /** Runs the pipeline to its end, and tells the user on {@code out} what came of it. */
  void run(O options, PrintStream out) throws IOException;
}
