package dev.strobe.runner.migration;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import net.bytebuddy.jar.asm.AnnotationVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Hidden;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;
import org.apache.beam.sdk.util.common.ReflectHelpers;
import org.jspecify.annotations.Nullable;

/**
 * Declares the options of runners that are not on the classpath, so that Beam's parser accepts
 * them.
 *
 * <p>Beam refuses two declarations of one option that differ in type or default. So the interface
 * is made at run time, without any option that a library or the job declares itself.
 */
public final class StandInOptions {
  static final String NAME = StandInOptions.class.getPackageName() + ".OtherRunnersOptions";
  private static final String SWITCH = "strobe.acceptOtherRunnersOptions";

  private static @Nullable Class<? extends PipelineOptions> made;

  private StandInOptions() {}

  /** Empty if the user has turned this off. The registrar is the one that will offer the result. */
  public static synchronized Optional<Class<? extends PipelineOptions>> besides(
      Class<? extends PipelineOptions> own, PipelineOptionsRegistrar registrar) {
    if (made == null && !"false".equals(System.getProperty(SWITCH))) {
      Map<String, OtherOptions.Declaration> missing = new TreeMap<>(OtherOptions.ALL);
      Stream.of(Stream.of(own), registeredBesides(registrar), CallersOptions.find())
          .<Class<?>>flatMap(interfaces -> interfaces)
          .flatMap(OtherOptions::namesIn)
          .forEach(missing::remove);
      made = define(missing);
    }
    return Optional.ofNullable(made);
  }

  private static Stream<Class<?>> registeredBesides(PipelineOptionsRegistrar own) {
    return ServiceLoader.load(PipelineOptionsRegistrar.class, ReflectHelpers.findClassLoader())
        .stream()
        .filter(provider -> provider.type() != own.getClass())
        .flatMap(
            provider ->
                StreamSupport.stream(provider.get().getPipelineOptions().spliterator(), false));
  }

  private static Class<? extends PipelineOptions> define(
      Map<String, OtherOptions.Declaration> options) {
    ClassWriter writer = new ClassWriter(0);
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_ABSTRACT;
    writer.visit(
        Opcodes.V17,
        access | Opcodes.ACC_INTERFACE,
        NAME.replace('.', '/'),
        null,
        "java/lang/Object",
        new String[] {PipelineOptions.class.getName().replace('.', '/')});
    writer.visitAnnotation(Hidden.class.descriptorString(), true).visitEnd();
    options.forEach(
        (name, option) -> {
          String type = option.type();
          String property = Character.toUpperCase(name.charAt(0)) + name.substring(1);
          boolean isList = type.equals("List");
          String erased = isList ? "Ljava/util/List;" : "Ljava/lang/" + type + ";";
          String generic = isList ? "Ljava/util/List<Ljava/lang/String;>;" : erased;
          MethodVisitor getter =
              writer.visitMethod(access, "get" + property, "()" + erased, "()" + generic, null);
          if (option.byDefault() != null) {
            AnnotationVisitor byDefault =
                getter.visitAnnotation(Default.Long.class.descriptorString(), true);
            byDefault.visit("value", option.byDefault());
            byDefault.visitEnd();
          }
          getter.visitEnd();
          writer
              .visitMethod(
                  access, "set" + property, "(" + erased + ")V", "(" + generic + ")V", null)
              .visitEnd();
        });
    try {
      return MethodHandles.lookup()
          .defineClass(writer.toByteArray())
          .asSubclass(PipelineOptions.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError(
          "Cannot declare other runners' options. Start Java with -D" + SWITCH + "=false.", e);
    }
  }
}
