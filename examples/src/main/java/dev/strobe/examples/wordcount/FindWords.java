package dev.strobe.examples.wordcount;

import java.text.Normalizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.transforms.DoFn;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Splits a line into words: runs of letters of any script, with their accents. */
final class FindWords extends DoFn<String, String> {
  private static final Logger LOG = LoggerFactory.getLogger(FindWords.class);
  private static final Pattern WORD = Pattern.compile("\\p{L}[\\p{L}\\p{M}]*");
  private static final char UNDECODABLE = '\uFFFD';

  private transient boolean warned;

  @ProcessElement
  public void process(@Element String line, OutputReceiver<String> words) {
    // TextIO does not fail on bytes that are not UTF-8, and only a file's start is checked first.
    if (!warned && line.indexOf(UNDECODABLE) >= 0) {
      warned = true;
      LOG.warn("Some text could not be decoded; is --encoding right? For example: {}", line);
    }
    // An accented letter can be saved as one character or as two. Both spell the same word.
    Matcher word = WORD.matcher(Normalizer.normalize(line, Normalizer.Form.NFC));
    while (word.find()) {
      words.output(word.group());
    }
  }
}
