package dev.strobe.examples.wordcount;

import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** The options of the word count. */
public interface WordCountOptions extends PipelineOptions {
  @Description("The text file to read, or a quoted pattern such as 'books/*.txt'. Required.")
  @Nullable String getInputFile();

  void setInputFile(String pattern);

  @Description("The start of the output file's name. Required.")
  @Nullable String getOutput();

  void setOutput(String prefix);

  @Description(
      "The encoding of files that have no byte order mark, such as windows-1252. By default UTF-8.")
  @Nullable String getEncoding();

  void setEncoding(String encoding);
}
