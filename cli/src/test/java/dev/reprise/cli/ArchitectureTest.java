package dev.reprise.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each module's packages, from the bottom up. */
  private static final List<List<String>> MODULES =
      List.of(
          List.of("dev.reprise.proto.."),
          List.of("dev.reprise.state..", "dev.reprise.decide.."),
          List.of("dev.reprise.events.."),
          List.of("dev.reprise.recovery.."),
          List.of("dev.reprise.engine..", "dev.reprise.api.."),
          List.of("dev.reprise.yarn.."),
          List.of("dev.reprise.mapreduce.."),
          List.of("dev.reprise.cli.."));

  private static final String API = "dev\\.reprise(\\.yarn)?\\.api";

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.reprise");

  private static String[] packages(int from, int to) {
    return MODULES.subList(from, to).stream().flatMap(List::stream).toArray(String[]::new);
  }

  @Test
  void aModuleUsesOnlyThoseBeforeIt() {
    for (int module = 1; module < MODULES.size(); module++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(module - 1, module))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(module, MODULES.size()))
          .check(CLASSES);
    }
  }

  @Test
  void theStateMachinesHaveNoClockThreadRandomnessOrIo() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(1, 2))
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(io|nio|net|time|security|util\\.concurrent|util\\.random)\\..*|java\\.lang\\.(System|Thread)|java\\.util\\.(Random|UUID)|(reactor|org\\.slf4j)\\..*")
        .check(CLASSES);
  }

  @Test
  void belowTheYarnAdapterOneClassAloneNeedsHadoop() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(0, 5))
        .and()
        .haveNameNotMatching(".*\\.HadoopFolder.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.hadoop..")
        .check(CLASSES);
  }

  @Test
  void theApiShowsNoTypeOfTheInterior() {
    List<String> shown =
        CLASSES.stream()
            .filter(type -> type.getPackageName().matches(API) && isShown(type))
            .flatMap(type -> type.getMembers().stream())
            .filter(ArchitectureTest::isShown)
            .flatMap(member -> member.getAllInvolvedRawTypes().stream())
            .filter(
                type -> !type.isPrimitive() && !type.getPackageName().matches("java\\..*|" + API))
            .map(JavaClass::getSimpleName)
            .distinct()
            .toList();

    assertThat(shown)
        .containsExactlyInAnyOrder(
            "Mono",
            "Flux",
            "Event",
            "JobState",
            "ResourceProvider",
            // Hadoop's, in OnYarn.
            "Configuration",
            // In the final method by which a Runner is a TaskRunner.
            "TaskContext",
            "ByteString",
            // In Target.open, which the Javadoc hides.
            "Backend");
  }

  private static boolean isShown(HasModifiers part) {
    return part.getModifiers().contains(JavaModifier.PUBLIC)
        || part.getModifiers().contains(JavaModifier.PROTECTED);
  }

  /** An embedder has Hadoop's shaded client, in which they have other names. */
  @Test
  void theYarnAdapterUsesNoneOfHadoopsLibraries() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(0, 6))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.commons..", "com.google.common..", "org.apache.log4j..", "org.eclipse..")
        .check(CLASSES);
  }

  @Test
  void theYarnAdapterKnowsNothingOfMapReduce() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(5, 6))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.hadoop.mapred..", "org.apache.hadoop.mapreduce..")
        .check(CLASSES);
  }
}
