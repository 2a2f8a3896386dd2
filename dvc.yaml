# Each stage runs `python -m stages.NAME`, so that an experiment imports its own copy of the code.
# DVC sees only the code listed in `deps`: tests/test_structure.py checks the lists against imports.
stages:
  check:
    cmd: python -m stages.check
    params:
      - params.yaml:
    deps: [
      stages/check.py, stages/launch.py, stages/runner.py, fuzzgan/errors.py, fuzzgan/files.py,
      fuzzgan/params.py, fuzzgan/settings.py, fuzzgan/baselines/settings.py,
      fuzzgan/coverage/settings.py, fuzzgan/data/settings.py, fuzzgan/evaluation/settings.py,
      fuzzgan/fuzzing/settings.py, fuzzgan/networks/settings.py, fuzzgan/own/settings.py,
      fuzzgan/study/settings.py, fuzzgan/target/settings.py, fuzzgan/training/settings.py,
      fuzzgan/validity/settings.py, fuzzgan/workflow/stage.py]
    outs:
      - artifacts/checked.json

  download:
    matrix: {subject: "${subjects}"}
    cmd: python -m stages.download ${item.subject}
    params: ["${item.subject}.download"]
    deps: [
      stages/download.py, stages/launch.py, stages/runner.py, fuzzgan/errors.py, fuzzgan/files.py,
      fuzzgan/settings.py, fuzzgan/data/lmdbs.py, fuzzgan/data/lsun_download.py,
      fuzzgan/data/mirror.py, fuzzgan/data/mnist_download.py, fuzzgan/data/mnist_files.py,
      fuzzgan/data/settings.py, fuzzgan/data/transfer.py, fuzzgan/data/wheel.py,
      fuzzgan/workflow/download.py, fuzzgan/workflow/stage.py, artifacts/checked.json]
    outs:
      - artifacts/${item.subject}.json

  prepare:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.prepare ${item.subject} ${item.budget}
    params: ["${item.subject}.prepare"]
    deps: [
      stages/launch.py, stages/prepare.py, stages/runner.py, fuzzgan/errors.py, fuzzgan/files.py,
      fuzzgan/settings.py, fuzzgan/data/decoding.py, fuzzgan/data/lmdbs.py,
      fuzzgan/data/lsun_prepare.py, fuzzgan/data/pictures.py, fuzzgan/data/settings.py,
      fuzzgan/data/store.py, fuzzgan/workflow/prepare.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/data.json

  train_target:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.train_target ${item.subject} ${item.budget}
    params: [
      seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes,
      "${item.subject}.split", "${item.subject}.target", "${item.subject}.train_target"]
    deps: [
      stages/launch.py, stages/runner.py, stages/train_target.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/target, fuzzgan/training/batches.py,
      fuzzgan/training/checkpoint.py, fuzzgan/training/classifier.py, fuzzgan/training/graphs.py,
      fuzzgan/training/loop.py, fuzzgan/training/settings.py, fuzzgan/training/snapshots.py,
      fuzzgan/training/steps.py, fuzzgan/validity/supplied.py, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/resuming.py,
      fuzzgan/workflow/stage.py, fuzzgan/workflow/train_target.py, artifacts/checked.json,
      "artifacts/${item.subject}-${item.budget}/data.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/weights/target.safetensors
      - artifacts/${item.subject}-${item.budget}/results/train_target.json

  train_judge:
    matrix: {subject: "${subjects}", budget: ["${budget}"], variant: [referee, auditor]}
    cmd: python -m stages.train_judge ${item.subject} ${item.budget} ${item.variant}
    params: [
      seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes,
      "${item.subject}.split", "${item.subject}.${item.variant}"]
    deps: [
      stages/launch.py, stages/runner.py, stages/train_judge.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/target, fuzzgan/training/batches.py,
      fuzzgan/training/checkpoint.py, fuzzgan/training/graphs.py, fuzzgan/training/judge.py,
      fuzzgan/training/loop.py, fuzzgan/training/settings.py, fuzzgan/training/snapshots.py,
      fuzzgan/training/steps.py, fuzzgan/validity, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/judges.py, fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py,
      fuzzgan/workflow/resuming.py, fuzzgan/workflow/stage.py, fuzzgan/workflow/train_judge.py,
      artifacts/checked.json, "artifacts/${item.subject}-${item.budget}/data.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/weights/${item.variant}.safetensors
      - artifacts/${item.subject}-${item.budget}/results/train_judge-${item.variant}.json

  calibrate:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.calibrate ${item.subject} ${item.budget}
    params: [seed, device, "${item.subject}.split", "${item.subject}.validity"]
    deps: [
      stages/calibrate.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/target, fuzzgan/validity, fuzzgan/workflow/calibrate.py,
      fuzzgan/workflow/inputs.py, fuzzgan/workflow/judges.py, fuzzgan/workflow/moved.py,
      fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/train_target.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/calibrate.json

  warm_start:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.warm_start ${item.subject} ${item.budget}
    params: [
      seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes,
      "${item.subject}.split", "${item.subject}.gan", "${item.subject}.warm_start"]
    deps: [
      stages/launch.py, stages/runner.py, stages/warm_start.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/target, fuzzgan/training, fuzzgan/validity/supplied.py,
      fuzzgan/workflow/inputs.py, fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py,
      fuzzgan/workflow/resuming.py, fuzzgan/workflow/stage.py, fuzzgan/workflow/warm.py,
      fuzzgan/workflow/warm_start.py, artifacts/checked.json,
      "artifacts/${item.subject}-${item.budget}/data.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors
      - artifacts/${item.subject}-${item.budget}/weights/clean_discriminator.safetensors
      - artifacts/${item.subject}-${item.budget}/results/warm_start.json

  train_paper:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.train_paper ${item.subject} ${item.budget}
    params: [
      seed, device, cpu_bfloat16, lambda1, lambda2, cuda, distributed.processes,
      distributed.nodes, "${item.subject}.split", "${item.subject}.gan", "${item.subject}.paper"]
    deps: [
      stages/launch.py, stages/runner.py, stages/train_paper.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage/criterion.py,
      fuzzgan/coverage/neuron_coverage.py, fuzzgan/data, fuzzgan/fuzzing/methods.py,
      fuzzgan/fuzzing/samples.py, fuzzgan/imaging, fuzzgan/networks, fuzzgan/target,
      fuzzgan/training, fuzzgan/validity/supplied.py, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/resuming.py,
      fuzzgan/workflow/stage.py, fuzzgan/workflow/warm.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/clean_discriminator.safetensors"]
    outs:
      - artifacts/${item.subject}-${item.budget}/weights/paper.safetensors
      - artifacts/${item.subject}-${item.budget}/snapshots.safetensors
      - artifacts/${item.subject}-${item.budget}/results/train_paper.json

  train_refereed:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.train_refereed ${item.subject} ${item.budget}
    params: [
      seed, device, cpu_bfloat16, lambda1, lambda2, cuda, distributed.processes,
      distributed.nodes, "${item.subject}.split", "${item.subject}.refereed",
      "${item.subject}.coverage"]
    deps: [
      stages/launch.py, stages/runner.py, stages/train_refereed.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data,
      fuzzgan/imaging, fuzzgan/networks, fuzzgan/target, fuzzgan/training, fuzzgan/validity,
      fuzzgan/workflow/inputs.py, fuzzgan/workflow/judges.py, fuzzgan/workflow/moved.py,
      fuzzgan/workflow/own_models.py, fuzzgan/workflow/resuming.py, fuzzgan/workflow/stage.py,
      fuzzgan/workflow/train_refereed.py, fuzzgan/workflow/warm.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/clean_discriminator.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/calibrate.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/weights/refereed.safetensors
      - artifacts/${item.subject}-${item.budget}/weights/ranges.safetensors
      - artifacts/${item.subject}-${item.budget}/results/train_refereed.json

  fuzz:
    matrix: {subject: "${subjects}", budget: ["${budget}"], variant: [refereed, paper]}
    cmd: python -m stages.fuzz ${item.subject} ${item.budget} ${item.variant}
    params: [
      seed, device, "${item.subject}.split", "${item.subject}.validity",
      "${item.subject}.coverage", "${item.subject}.fuzz", "${item.subject}.samples"]
    deps: [
      stages/fuzz.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py, fuzzgan/devices.py,
      fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py, fuzzgan/spreadsheet.py,
      fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data, fuzzgan/evaluation/settings.py,
      fuzzgan/fuzzing, fuzzgan/imaging, fuzzgan/networks, fuzzgan/target, fuzzgan/training/aim.py,
      fuzzgan/training/drafts.py, fuzzgan/training/hinges.py, fuzzgan/training/settings.py,
      fuzzgan/validity, fuzzgan/workflow/fuzz.py, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/judges.py, fuzzgan/workflow/methods.py, fuzzgan/workflow/moved.py,
      fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/auditor.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/ranges.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/${item.variant}.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/train_target.json",
      "artifacts/${item.subject}-${item.budget}/results/calibrate.json",
      "artifacts/${item.subject}-${item.budget}/results/train_${item.variant}.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/suite-${item.variant}
      - artifacts/${item.subject}-${item.budget}/samples/ours/${item.variant}.safetensors

  baselines:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.baselines ${item.subject} ${item.budget}
    params: [
      seed, device, "${item.subject}.split", "${item.subject}.validity",
      "${item.subject}.coverage", "${item.subject}.samples", "${item.subject}.seeds",
      "${item.subject}.baselines"]
    deps: [
      stages/baselines.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/baselines,
      fuzzgan/coverage/criterion.py, fuzzgan/coverage/neuron_coverage.py,
      fuzzgan/coverage/settings.py, fuzzgan/data, fuzzgan/evaluation/settings.py,
      fuzzgan/fuzzing/samples.py, fuzzgan/imaging, fuzzgan/networks, fuzzgan/target,
      fuzzgan/training/hinges.py, fuzzgan/validity, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/judges.py, fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py,
      fuzzgan/workflow/stage.py, "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/calibrate.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/samples/baselines
      - artifacts/${item.subject}-${item.budget}/results/baselines.json

  edit_real:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.edit_real ${item.subject} ${item.budget}
    params: [
      seed, device, "${item.subject}.split", "${item.subject}.validity",
      "${item.subject}.samples", "${item.subject}.seeds"]
    deps: [
      stages/edit_real.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/baselines/seeds.py,
      fuzzgan/baselines/settings.py, fuzzgan/coverage/criterion.py,
      fuzzgan/coverage/neuron_coverage.py, fuzzgan/data, fuzzgan/evaluation/settings.py,
      fuzzgan/fuzzing/methods.py, fuzzgan/fuzzing/samples.py, fuzzgan/imaging, fuzzgan/networks,
      fuzzgan/target, fuzzgan/training/aim.py, fuzzgan/training/drafts.py,
      fuzzgan/training/hinges.py, fuzzgan/training/settings.py, fuzzgan/validity,
      fuzzgan/workflow/inputs.py, fuzzgan/workflow/judges.py, fuzzgan/workflow/methods.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/refereed.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/calibrate.json",
      "artifacts/${item.subject}-${item.budget}/results/train_refereed.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/samples/ours/edit_real.safetensors

  error_rate:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.error_rate ${item.subject} ${item.budget}
    params: [
      seed, device, "${item.subject}.split", "${item.subject}.validity",
      "${item.subject}.coverage"]
    deps: [
      stages/error_rate.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data,
      fuzzgan/evaluation/quality.py, fuzzgan/evaluation/shares.py, fuzzgan/fuzzing/methods.py,
      fuzzgan/fuzzing/samples.py, fuzzgan/fuzzing/suite.py, fuzzgan/imaging, fuzzgan/networks,
      fuzzgan/target, fuzzgan/training/aim.py, fuzzgan/training/drafts.py,
      fuzzgan/training/hinges.py, fuzzgan/training/settings.py, fuzzgan/validity,
      fuzzgan/workflow/audit.py, fuzzgan/workflow/inputs.py, fuzzgan/workflow/judges.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/auditor.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/train_target.json",
      "artifacts/${item.subject}-${item.budget}/results/calibrate.json",
      "artifacts/${item.subject}-${item.budget}/snapshots.safetensors",
      "artifacts/${item.subject}-${item.budget}/samples",
      "artifacts/${item.subject}-${item.budget}/suite-refereed",
      "artifacts/${item.subject}-${item.budget}/suite-paper"]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/error_rate.json

  inception_score:
    matrix: {subject: "${subjects}", budget: ["${budget}"], variant: [ours, baselines]}
    cmd: python -m stages.inception_score ${item.subject} ${item.budget} ${item.variant}
    params: [device, "${item.subject}.inception_score"]
    deps: [
      stages/inception_score.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage/criterion.py,
      fuzzgan/coverage/neuron_coverage.py, fuzzgan/data, fuzzgan/evaluation/inception.py,
      fuzzgan/evaluation/settings.py, fuzzgan/fuzzing/methods.py, fuzzgan/fuzzing/samples.py,
      fuzzgan/imaging, fuzzgan/networks, fuzzgan/target, fuzzgan/training/aim.py,
      fuzzgan/training/drafts.py, fuzzgan/training/hinges.py, fuzzgan/training/settings.py,
      fuzzgan/validity/supplied.py, fuzzgan/workflow/inputs.py, fuzzgan/workflow/moved.py,
      fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/samples/${item.variant}"]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/inception_score-${item.variant}.json

  study:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.study ${item.subject} ${item.budget}
    params: [seed, device, "${item.subject}.split", "${item.subject}.study"]
    deps: [
      stages/launch.py, stages/runner.py, stages/study.py, fuzzgan/compute.py, fuzzgan/devices.py,
      fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py, fuzzgan/spreadsheet.py,
      fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/fuzzing/suite.py, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/study, fuzzgan/target, fuzzgan/training/settings.py,
      fuzzgan/validity/supplied.py, fuzzgan/web, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/suite-refereed",
      "artifacts/${item.subject}-${item.budget}/suite-paper"]
    outs:
      - artifacts/${item.subject}-${item.budget}/study.json
      - reports/${item.subject}-${item.budget}/study.html: {cache: false}

  answers:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.answers ${item.subject} ${item.budget}
    params: [subjects]
    deps: [
      stages/answers.py, stages/launch.py, stages/runner.py, fuzzgan/errors.py, fuzzgan/files.py,
      fuzzgan/settings.py, fuzzgan/spreadsheet.py, fuzzgan/data/images.py,
      fuzzgan/data/settings.py, fuzzgan/evaluation/shares.py, fuzzgan/study,
      fuzzgan/workflow/stage.py, "artifacts/${item.subject}-${item.budget}/study.json", answers]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/answers.json

  detector:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.detector ${item.subject} ${item.budget}
    params: [seed, device, cpu_bfloat16, cuda, "${item.subject}.split", "${item.subject}.detector"]
    deps: [
      stages/detector.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage/criterion.py,
      fuzzgan/coverage/neuron_coverage.py, fuzzgan/data, fuzzgan/evaluation/shares.py,
      fuzzgan/fuzzing/methods.py, fuzzgan/fuzzing/suite.py, fuzzgan/imaging, fuzzgan/networks,
      fuzzgan/study, fuzzgan/target, fuzzgan/training, fuzzgan/validity/supplied.py,
      fuzzgan/workflow/inputs.py, fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py,
      fuzzgan/workflow/stage.py, "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/suite-refereed",
      "artifacts/${item.subject}-${item.budget}/suite-paper"]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/detector.json

  enhancement:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.enhancement ${item.subject} ${item.budget}
    params: [
      seed, device, "${item.subject}.split", "${item.subject}.validity",
      "${item.subject}.coverage", "${item.subject}.fuzz", "${item.subject}.enhancement"]
    deps: [
      stages/enhancement.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage/criterion.py,
      fuzzgan/coverage/neuron_coverage.py, fuzzgan/coverage/settings.py, fuzzgan/data,
      fuzzgan/evaluation/enhancement.py, fuzzgan/evaluation/growth.py,
      fuzzgan/evaluation/settings.py, fuzzgan/fuzzing, fuzzgan/imaging, fuzzgan/networks,
      fuzzgan/target, fuzzgan/training/aim.py, fuzzgan/training/drafts.py,
      fuzzgan/training/hinges.py, fuzzgan/training/settings.py, fuzzgan/validity,
      fuzzgan/workflow/inputs.py, fuzzgan/workflow/judges.py, fuzzgan/workflow/methods.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/referee.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/refereed.safetensors",
      "artifacts/${item.subject}-${item.budget}/weights/paper.safetensors",
      "artifacts/${item.subject}-${item.budget}/results/calibrate.json",
      "artifacts/${item.subject}-${item.budget}/results/train_refereed.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/enhancement.json

  retrain:
    matrix: {subject: "${subjects}", budget: ["${budget}"], variant: [ours, baselines]}
    cmd: python -m stages.retrain ${item.subject} ${item.budget} ${item.variant}
    params: [
      seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes,
      "${item.subject}.split", "${item.subject}.retrain"]
    deps: [
      stages/launch.py, stages/retrain.py, stages/runner.py, fuzzgan/compute.py,
      fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
      fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data,
      fuzzgan/evaluation/retraining.py, fuzzgan/fuzzing/samples.py, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/target, fuzzgan/training/batches.py,
      fuzzgan/training/checkpoint.py, fuzzgan/training/classifier.py, fuzzgan/training/graphs.py,
      fuzzgan/training/loop.py, fuzzgan/training/settings.py, fuzzgan/training/snapshots.py,
      fuzzgan/training/steps.py, fuzzgan/validity/supplied.py, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/resuming.py,
      fuzzgan/workflow/stage.py, "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/samples/${item.variant}"]
    outs:
      - artifacts/${item.subject}-${item.budget}/retrained/${item.variant}
      - artifacts/${item.subject}-${item.budget}/results/retrain-${item.variant}.json

  repair:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.repair ${item.subject} ${item.budget}
    params: [seed, device, "${item.subject}.split", "${item.subject}.repair"]
    deps: [
      stages/launch.py, stages/repair.py, stages/runner.py, fuzzgan/compute.py, fuzzgan/devices.py,
      fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py, fuzzgan/spreadsheet.py,
      fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/evaluation/retraining.py,
      fuzzgan/evaluation/settings.py, fuzzgan/fuzzing/samples.py, fuzzgan/imaging,
      fuzzgan/networks, fuzzgan/target, fuzzgan/training/batches.py,
      fuzzgan/training/checkpoint.py, fuzzgan/training/classifier.py, fuzzgan/training/graphs.py,
      fuzzgan/training/loop.py, fuzzgan/training/settings.py, fuzzgan/training/snapshots.py,
      fuzzgan/training/steps.py, fuzzgan/validity/supplied.py, fuzzgan/workflow/inputs.py,
      fuzzgan/workflow/moved.py, fuzzgan/workflow/own_models.py, fuzzgan/workflow/stage.py,
      "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/weights/target.safetensors",
      "artifacts/${item.subject}-${item.budget}/samples",
      "artifacts/${item.subject}-${item.budget}/retrained",
      "artifacts/${item.subject}-${item.budget}/results/retrain-ours.json",
      "artifacts/${item.subject}-${item.budget}/results/retrain-baselines.json"]
    outs:
      - artifacts/${item.subject}-${item.budget}/results/repair.json

  report:
    matrix: {subject: "${subjects}", budget: ["${budget}"]}
    cmd: python -m stages.report ${item.subject} ${item.budget}
    params: [seed, "${item.subject}"]
    deps: [
      stages/launch.py, stages/report.py, stages/runner.py, fuzzgan/compute.py, fuzzgan/errors.py,
      fuzzgan/files.py, fuzzgan/params.py, fuzzgan/settings.py, fuzzgan/spreadsheet.py,
      fuzzgan/baselines/settings.py, fuzzgan/coverage/criterion.py,
      fuzzgan/coverage/neuron_coverage.py, fuzzgan/coverage/settings.py, fuzzgan/data/images.py,
      fuzzgan/data/pictures.py, fuzzgan/data/settings.py, fuzzgan/evaluation/settings.py,
      fuzzgan/fuzzing, fuzzgan/imaging/edits.py, fuzzgan/imaging/operations.py,
      fuzzgan/networks/blocks.py, fuzzgan/networks/editor.py, fuzzgan/networks/generator.py,
      fuzzgan/networks/scene_parts.py, fuzzgan/networks/settings.py, fuzzgan/own/settings.py,
      fuzzgan/report, fuzzgan/study/settings.py, fuzzgan/target/model.py,
      fuzzgan/target/settings.py, fuzzgan/training/aim.py, fuzzgan/training/drafts.py,
      fuzzgan/training/hinges.py, fuzzgan/training/settings.py, fuzzgan/validity/settings.py,
      fuzzgan/web, fuzzgan/workflow/stage.py, "artifacts/${item.subject}-${item.budget}/data.json",
      "artifacts/${item.subject}-${item.budget}/results",
      "artifacts/${item.subject}-${item.budget}/snapshots.safetensors",
      "artifacts/${item.subject}-${item.budget}/samples",
      "artifacts/${item.subject}-${item.budget}/suite-refereed",
      "artifacts/${item.subject}-${item.budget}/suite-paper"]
    outs:
      - reports/.findings/${item.subject}-${item.budget}.md: {cache: false}
      - reports/${item.subject}-${item.budget}/README.md: {cache: false}
      - reports/${item.subject}-${item.budget}/faults.html: {cache: false}
      - reports/${item.subject}-${item.budget}/figures: {cache: false}
    metrics:
      - reports/${item.subject}-${item.budget}/metrics.json: {cache: false}
    plots:
      - reports/${item.subject}-${item.budget}/coverage.csv: {cache: false, x: tests, y: refereed}

  summary:
    cmd: python -m stages.summary
    params: [subjects, own, budget]
    deps: [
      stages/launch.py, stages/runner.py, stages/summary.py, fuzzgan/errors.py, fuzzgan/files.py,
      fuzzgan/settings.py, fuzzgan/report/markdown.py, fuzzgan/report/not_run.py,
      fuzzgan/report/published.py, fuzzgan/workflow/stage.py, reports/.findings]
    outs:
      - reports/README.md: {cache: false}

  # The same scripts, for each subject under `own`. They read the settings that `own_inspect` chose.
  own_inspect:
    foreach: ${own}
    do:
      cmd: python -m stages.inspect ${key} ${budget}
      always_changed: true   # DVC cannot see a user's code, weights or images change.
      deps: [
        stages/inspect.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/params.py,
        fuzzgan/settings.py, fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/baselines,
        fuzzgan/coverage, fuzzgan/data, fuzzgan/evaluation, fuzzgan/fuzzing, fuzzgan/imaging,
        fuzzgan/networks, fuzzgan/own, fuzzgan/study, fuzzgan/target, fuzzgan/training,
        fuzzgan/validity, fuzzgan/workflow, artifacts/checked.json]
      outs:
        - artifacts/${key}-${budget}/data.json
        - artifacts/${key}-${budget}/results/inspect.json
        - artifacts/${key}-${budget}/models
        - artifacts/${key}-${budget}/settings

  own_referee:
    foreach: ${own}
    do:
      cmd: python -m stages.train_judge ${key} ${budget} referee
      params: [seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes]
      deps: [
        stages/launch.py, stages/runner.py, stages/train_judge.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
        fuzzgan/networks, fuzzgan/target, fuzzgan/training, fuzzgan/validity, fuzzgan/workflow,
        "artifacts/${key}-${budget}/data.json", "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/referee.json"]
      outs:
        - artifacts/${key}-${budget}/weights/referee.safetensors
        - artifacts/${key}-${budget}/results/train_judge-referee.json

  own_auditor:
    foreach: ${own}
    do:
      cmd: python -m stages.train_judge ${key} ${budget} auditor
      params: [seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes]
      deps: [
        stages/launch.py, stages/runner.py, stages/train_judge.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
        fuzzgan/networks, fuzzgan/target, fuzzgan/training, fuzzgan/validity, fuzzgan/workflow,
        "artifacts/${key}-${budget}/data.json", "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/auditor.json"]
      outs:
        - artifacts/${key}-${budget}/weights/auditor.safetensors
        - artifacts/${key}-${budget}/results/train_judge-auditor.json

  own_calibrate:
    foreach: ${own}
    do:
      cmd: python -m stages.calibrate ${key} ${budget}
      params: [seed, device]
      deps: [
        stages/calibrate.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
        fuzzgan/networks, fuzzgan/target, fuzzgan/validity, fuzzgan/workflow,
        "artifacts/${key}-${budget}/data.json", "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/validity.json",
        "artifacts/${key}-${budget}/weights/referee.safetensors"]
      outs:
        - artifacts/${key}-${budget}/results/calibrate.json

  own_warm_start:
    foreach: ${own}
    do:
      cmd: python -m stages.warm_start ${key} ${budget}
      params: [seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes]
      deps: [
        stages/launch.py, stages/runner.py, stages/warm_start.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/data, fuzzgan/imaging,
        fuzzgan/networks, fuzzgan/target, fuzzgan/training, fuzzgan/validity, fuzzgan/workflow,
        "artifacts/${key}-${budget}/data.json", "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/gan.json",
        "artifacts/${key}-${budget}/settings/warm_start.json"]
      outs:
        - artifacts/${key}-${budget}/weights/clean_generator.safetensors
        - artifacts/${key}-${budget}/weights/clean_discriminator.safetensors
        - artifacts/${key}-${budget}/results/warm_start.json

  own_train_refereed:
    foreach: ${own}
    do:
      cmd: python -m stages.train_refereed ${key} ${budget}
      params: [
        seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes, lambda1, lambda2]
      deps: [
        stages/launch.py, stages/runner.py, stages/train_refereed.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data,
        fuzzgan/imaging, fuzzgan/networks, fuzzgan/target, fuzzgan/training, fuzzgan/validity,
        fuzzgan/workflow, "artifacts/${key}-${budget}/data.json",
        "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/refereed.json",
        "artifacts/${key}-${budget}/settings/coverage.json",
        "artifacts/${key}-${budget}/weights/referee.safetensors",
        "artifacts/${key}-${budget}/weights/clean_generator.safetensors",
        "artifacts/${key}-${budget}/weights/clean_discriminator.safetensors",
        "artifacts/${key}-${budget}/results/calibrate.json"]
      outs:
        - artifacts/${key}-${budget}/weights/refereed.safetensors
        - artifacts/${key}-${budget}/weights/ranges.safetensors
        - artifacts/${key}-${budget}/results/train_refereed.json

  own_fuzz:
    foreach: ${own}
    do:
      cmd: python -m stages.fuzz ${key} ${budget} refereed
      params: [seed, device, cpu_bfloat16, cuda, distributed.processes, distributed.nodes]
      deps: [
        stages/fuzz.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py, fuzzgan/devices.py,
        fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py, fuzzgan/spreadsheet.py,
        fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data, fuzzgan/evaluation,
        fuzzgan/fuzzing, fuzzgan/imaging, fuzzgan/networks, fuzzgan/target, fuzzgan/training,
        fuzzgan/validity, fuzzgan/workflow, "artifacts/${key}-${budget}/data.json",
        "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/validity.json",
        "artifacts/${key}-${budget}/settings/coverage.json",
        "artifacts/${key}-${budget}/settings/fuzz.json",
        "artifacts/${key}-${budget}/settings/samples.json",
        "artifacts/${key}-${budget}/weights/referee.safetensors",
        "artifacts/${key}-${budget}/weights/auditor.safetensors",
        "artifacts/${key}-${budget}/weights/clean_generator.safetensors",
        "artifacts/${key}-${budget}/weights/refereed.safetensors",
        "artifacts/${key}-${budget}/weights/ranges.safetensors",
        "artifacts/${key}-${budget}/results/calibrate.json",
        "artifacts/${key}-${budget}/results/train_refereed.json"]
      outs:
        - artifacts/${key}-${budget}/suite-refereed
        - artifacts/${key}-${budget}/samples/ours/refereed.safetensors

  own_audit:
    foreach: ${own}
    do:
      cmd: python -m stages.audit ${key} ${budget}
      params: [seed, device]
      deps: [
        stages/audit.py, stages/launch.py, stages/runner.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data,
        fuzzgan/evaluation, fuzzgan/fuzzing, fuzzgan/imaging, fuzzgan/networks, fuzzgan/target,
        fuzzgan/training, fuzzgan/validity, fuzzgan/workflow,
        "artifacts/${key}-${budget}/data.json", "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/validity.json",
        "artifacts/${key}-${budget}/settings/coverage.json",
        "artifacts/${key}-${budget}/weights/referee.safetensors",
        "artifacts/${key}-${budget}/weights/auditor.safetensors",
        "artifacts/${key}-${budget}/weights/ranges.safetensors",
        "artifacts/${key}-${budget}/results/calibrate.json",
        "artifacts/${key}-${budget}/suite-refereed",
        "artifacts/${key}-${budget}/samples/ours/refereed.safetensors"]
      outs:
        - artifacts/${key}-${budget}/results/audit.json

  own_report:
    foreach: ${own}
    do:
      cmd: python -m stages.run_report ${key} ${budget}
      deps: [
        stages/launch.py, stages/run_report.py, stages/runner.py, fuzzgan/compute.py,
        fuzzgan/devices.py, fuzzgan/errors.py, fuzzgan/files.py, fuzzgan/settings.py,
        fuzzgan/spreadsheet.py, fuzzgan/torch_state.py, fuzzgan/coverage, fuzzgan/data,
        fuzzgan/fuzzing, fuzzgan/imaging, fuzzgan/networks, fuzzgan/report, fuzzgan/target,
        fuzzgan/training, fuzzgan/validity, fuzzgan/web, fuzzgan/workflow,
        "artifacts/${key}-${budget}/data.json", "artifacts/${key}-${budget}/results/inspect.json",
        "artifacts/${key}-${budget}/settings/referee.json",
        "artifacts/${key}-${budget}/settings/auditor.json",
        "artifacts/${key}-${budget}/results/calibrate.json",
        "artifacts/${key}-${budget}/results/audit.json",
        "artifacts/${key}-${budget}/suite-refereed"]
      outs:
        - reports/.findings/${key}-${budget}.md: {cache: false}
        - reports/${key}-${budget}/README.md: {cache: false}
        - reports/${key}-${budget}/faults.html: {cache: false}
        - reports/${key}-${budget}/figures: {cache: false}
        - reports/${key}-${budget}/audit.csv: {cache: false}
        - reports/${key}-${budget}/already_wrong.csv: {cache: false}
        - reports/${key}-${budget}/copies.csv: {cache: false}
      metrics:
        - reports/${key}-${budget}/metrics.json: {cache: false}
