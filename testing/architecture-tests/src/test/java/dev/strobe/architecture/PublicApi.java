package dev.strobe.architecture;

import static com.tngtech.archunit.core.domain.JavaModifier.ABSTRACT;
import static com.tngtech.archunit.core.domain.JavaModifier.FINAL;
import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.core.domain.JavaModifier.STATIC;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.JavaTypeVariable;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The public Java API, which docs/running.md lists, as a line of text for each signature. */
final class PublicApi {
  private static final Pattern PUBLIC_CLASSES =
      Pattern.compile(
          String.join(
              "|",
              "dev.strobe.runner.(StrobeRunner|TestStrobeRunner|StrobeOptions|StrobeResult)",
              "dev.strobe.runner.(ExecutionMode|KafkaDelivery|ForEachEpoch|Replay)",
              "dev.strobe.runner.state.\\w+",
              "dev.strobe.(kafka.KafkaSink|delta.DeltaTable|jdbc.JdbcTable)",
              "dev.strobe.connector\\..+"));

  private PublicApi() {}

  static boolean includes(JavaClass type) {
    return isVisible(type)
        && type.getEnclosingClass()
            .map(PublicApi::includes)
            .orElseGet(() -> PUBLIC_CLASSES.matcher(type.getName()).matches());
  }

  static List<String> signaturesIn(JavaClasses classes) {
    return classes.stream()
        .filter(PublicApi::includes)
        .flatMap(type -> signaturesOf(type).stream().map(line -> type.getName() + ": " + line))
        .sorted()
        .toList();
  }

  /** Each supertype has a line of its own, so that adding one changes no other line. */
  private static List<String> signaturesOf(JavaClass type) {
    List<String> lines = new ArrayList<>();
    String kind = type.isInterface() ? "interface" : "class";
    lines.add(modifiers(type) + typeParameters(type.getTypeParameters()) + kind);
    Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
        .filter(supertype -> !supertype.toErasure().isEquivalentTo(Object.class))
        .forEach(supertype -> lines.add("is a " + supertype.getName()));
    for (JavaField field : type.getFields()) {
      if (isVisible(field)) {
        lines.add(modifiers(field) + field.getType().getName() + " " + field.getName());
      }
    }
    for (JavaCodeUnit method : type.getCodeUnits()) {
      if (isVisible(method)) {
        List<JavaClass> thrown = method.getExceptionTypes();
        lines.add(
            "%s%s%s %s(%s)%s"
                .formatted(
                    modifiers(method),
                    typeParameters(method.getTypeParameters()),
                    method.getReturnType().getName(),
                    method.getName(),
                    names(method.getParameterTypes()),
                    thrown.isEmpty() ? "" : " throws " + names(thrown)));
      }
    }
    return lines;
  }

  private static <T extends HasModifiers & CanBeAnnotated> boolean isVisible(T element) {
    return Stream.of(PUBLIC, PROTECTED).anyMatch(element.getModifiers()::contains)
        && !element.getModifiers().contains(SYNTHETIC)
        && !element.isAnnotatedWith("org.apache.beam.sdk.annotations.Internal");
  }

  private static String modifiers(HasModifiers element) {
    return Stream.of(PUBLIC, PROTECTED, ABSTRACT, STATIC, FINAL)
        .filter(element.getModifiers()::contains)
        .map(modifier -> modifier.name().toLowerCase(Locale.ROOT) + " ")
        .collect(joining());
  }

  private static String typeParameters(List<? extends JavaTypeVariable<?>> variables) {
    return variables.isEmpty()
        ? ""
        : variables.stream()
            .map(variable -> variable.getName() + " extends " + names(variable.getBounds()))
            .collect(joining(", ", "<", "> "))
            .replaceAll(" extends java.lang.Object\\b", "");
  }

  private static String names(List<? extends JavaType> types) {
    return types.stream().map(JavaType::getName).collect(joining(", "));
  }
}
