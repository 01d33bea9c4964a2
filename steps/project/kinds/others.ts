import type { Detected, Folder } from "./folder.ts";

export function detectRust(folder: Folder): Detected | undefined {
  if (!folder.has("Cargo.toml")) return undefined;
  const isServer = /^\s*(actix-web|axum|rocket|warp)\s*[=.]/m.test(folder.read("Cargo.toml"));
  return {
    type: "rust",
    package_manager: "cargo",
    install: "cargo fetch",
    test: "cargo test",
    dev: isServer ? "cargo run" : undefined,
    regenerate: folder.has("Cargo.lock") ? { "Cargo.lock": "cargo update --workspace" } : undefined,
  };
}

export function detectGo(folder: Folder): Detected | undefined {
  if (!folder.has("go.mod")) return undefined;
  return {
    type: "go",
    package_manager: "go",
    install: "go mod download",
    check: "go vet ./...",
    test: "go test ./...",
    regenerate: { "go.sum": "go mod tidy" },
  };
}

export function detectRuby(folder: Folder): Detected | undefined {
  if (!folder.has("Gemfile")) return undefined;
  const isRails = folder.has("bin/rails");
  return {
    type: "ruby",
    package_manager: "bundler",
    install: "bundle install",
    lint: folder.has(".rubocop.yml") && "bundle exec rubocop",
    test:
      (folder.has("spec") && "bundle exec rspec") ??
      (isRails && "bin/rails test") ??
      (folder.has("Rakefile") && folder.has("test") && "bundle exec rake test"),
    dev: isRails && "bin/rails server --port $PORT",
    regenerate: folder.has("Gemfile.lock") ? { "Gemfile.lock": "bundle lock" } : undefined,
  };
}

export function detectJava(folder: Folder): Detected | undefined {
  if (folder.has("pom.xml")) {
    const maven = `${folder.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode`;
    // Not "mvn install", which publishes each worker's build to the repository that all of them share.
    return { type: "java", package_manager: "maven", install: `${maven} test-compile`, test: `${maven} test` };
  }
  if (!folder.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")) return undefined;
  const gradle = folder.has("gradlew") ? "./gradlew" : "gradle";
  return { type: "java", package_manager: "gradle", install: `${gradle} testClasses`, test: `${gradle} test` };
}
