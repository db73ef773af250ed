"""Changes a registry through MLflow's own client, as its users do."""

from evenhand.fleet.registry import Registry


class Mlflow:
    def __init__(self, url):
        from mlflow import MlflowClient

        self.url, self.client, self.registry = url, MlflowClient(url, url), Registry(url)

    def register(self, name, source="s3://nowhere/model", run_id=None, **tags):
        if self.registry.model(name) is None:
            self.client.create_registered_model(name)
        return self.client.create_model_version(name, source, run_id, tags=tags).version

    def upload(self, name, folder):
        run = self.client.create_run("0").info
        self.client.log_artifacts(run.run_id, str(folder), "weights")
        return self.register(name, f"{run.artifact_uri}/weights", run.run_id)

    def point(self, name, alias, version):
        self.client.set_registered_model_alias(name, alias, version)

    def tags(self, name, version):
        return self.client.get_model_version(name, version).tags
