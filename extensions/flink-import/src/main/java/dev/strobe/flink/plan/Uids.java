package dev.strobe.flink.plan;

import dev.strobe.operators.beam.BeamNames;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The ways in which a transform's name may have been spelled when Flink's runner took it as a uid.
 * Flink 1.x stores only a hash of the uid, so each spelling has to be tried.
 */
final class Uids {
  /** Comes before a combine's name in the uid of the operator that combines before the shuffle. */
  static final String PARTIAL_COMBINE = "Combine: ";

  /** Beam numbers the steps of SQL with a counter, which grows by some hundreds for each query. */
  private static final int MAX_SQL_NUMBER = 50_000;

  private static final Pattern SQL_NUMBER = Pattern.compile("(?<=Beam[A-Za-z]{1,40}Rel_)\\d+");
  private static final Pattern LAMBDA =
      Pattern.compile("(?<=Lambda)(?:\\$\\d+)?(?:/0x\\p{XDigit}+)?\\)\\d*");
  private static final Pattern TWO_CLASSES =
      Pattern.compile("(/ParMultiDo\\([^()]*\\))/ParMultiDo\\([^()]*\\)");
  private static final Pattern DEFAULT_NAME =
      Pattern.compile("(ParDo\\(([^()]*)\\)\\d*)/ParMultiDo\\([^()]*\\)");

  /** What Beam adds to the names of its common transforms that have state. */
  private static final List<String> COMMON_ENDINGS =
      List.of(
          "",
          "/GroupByKey",
          "/GBK",
          "/Combine",
          "/Combine.perKey(Count)",
          "/Count.PerKey/Combine.perKey(Count)",
          "/ParMultiDo(Anonymous)",
          "/ParDo(GroupIntoBatches)/ParMultiDo(GroupIntoBatches)",
          "/WriteFiles/WriteShardedBundlesToTempFiles/GroupIntoShards",
          "/Read(UnboundedCountingSource)",
          "/KafkaIO.Read.ReadFromKafkaViaUnbounded/Read(KafkaUnboundedSource)");

  private Uids() {}

  /** The name as it is, and as it was before a change of Beam's version or of a DoFn's class. */
  static Stream<String> spellingsOf(String name) {
    String oneClass = TWO_CLASSES.matcher(name).replaceAll("$1");
    return Stream.of(
            oneClass,
            DEFAULT_NAME.matcher(oneClass).replaceAll("$1/ParMultiDo($2)"),
            BeamNames.shortened(name))
        .distinct();
  }

  /** The name with each number that its step of SQL may have had, if it has exactly one. */
  static Stream<String> withOtherSqlNumbers(String name) {
    String[] around = SQL_NUMBER.split(name, -1);
    return around.length != 2
        ? Stream.empty()
        : IntStream.range(0, MAX_SQL_NUMBER).mapToObj(number -> around[0] + number + around[1]);
  }

  /** The name without DoFns' classes, lambdas' addresses and the numbers of SQL's steps. */
  static String withoutUnstableParts(String name) {
    String plain = LAMBDA.matcher(BeamNames.shortened(name)).replaceAll(")");
    return SQL_NUMBER.matcher(plain).replaceAll("");
  }

  /** Guesses at the uids inside a transform that the pipeline no longer has. */
  static Stream<String> guessesInside(String transform, List<String> pipelineNames) {
    String last = transform.substring(transform.lastIndexOf('/') + 1);
    Stream<String> ownClass = Stream.of("/ParMultiDo(" + last + ")", "/ParMultiDo(" + last + "Fn)");
    return Stream.of(COMMON_ENDINGS.stream(), ownClass, pipelineNames.stream().flatMap(Uids::tails))
        .flatMap(endings -> endings)
        .flatMap(ending -> spellingsOf(transform + ending));
  }

  private static Stream<String> tails(String name) {
    return IntStream.range(0, name.length())
        .filter(index -> name.charAt(index) == '/')
        .mapToObj(name::substring);
  }
}
