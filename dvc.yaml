# Made by `make dvc.yaml` from the steps' signatures and imports. Do not edit it.
stages:
  check:
    cmd: python -m stages.check
    deps: [fuzzgan, stages, params.yaml]
    outs: [artifacts/checked.json]
  download:
    matrix: {subject: '${subjects}'}
    cmd: python -m stages.download ${item.subject}
    params: ['${item.subject}.download', '${item.subject}.prepare']
    deps: [fuzzgan/core, fuzzgan/data, fuzzgan/downloads, fuzzgan/steps, stages/download.py,
      stages/runner.py, artifacts/checked.json]
    outs: ['artifacts/${item.subject}.json']
  prepare:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.prepare ${item.subject} ${item.budget}
    params: ['${item.subject}.prepare']
    deps: [fuzzgan/core, fuzzgan/data, fuzzgan/downloads, fuzzgan/steps, stages/prepare.py,
      stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}.json']
    outs: ['artifacts/${item.subject}-${item.budget}/data.json']
  train_target:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.train_target ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, '${item.subject}.split',
      '${item.subject}.target', '${item.subject}.train_target', seed]
    deps: [fuzzgan/classifiers/classifier.py, fuzzgan/classifiers/white_box.py, fuzzgan/core,
      fuzzgan/data, fuzzgan/networks, fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/machine.py,
      fuzzgan/steps/train_target.py, fuzzgan/training, stages/runner.py, stages/train_target.py,
      artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json']
    outs: ['artifacts/${item.subject}-${item.budget}/results/train_target.json', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
  train_judge:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
      variant: [referee, auditor]
    cmd: python -m stages.train_judge ${item.subject} ${item.budget} ${item.variant}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, '${item.subject}.${item.variant}',
      '${item.subject}.split', seed]
    deps: [fuzzgan/core, fuzzgan/data, fuzzgan/domains, fuzzgan/networks, fuzzgan/oracle/networks.py,
      fuzzgan/oracle/training.py, fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/machine.py,
      fuzzgan/steps/train_judge.py, fuzzgan/training, stages/runner.py, stages/train_judge.py,
      artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json']
    outs: ['artifacts/${item.subject}-${item.budget}/results/train_judge-${item.variant}.json',
      'artifacts/${item.subject}-${item.budget}/weights/${item.variant}.safetensors']
  calibrate:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.calibrate ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.split', '${item.subject}.validity',
      seed]
    deps: [fuzzgan/checking, fuzzgan/classifiers, fuzzgan/core, fuzzgan/data, fuzzgan/domains,
      fuzzgan/layouts, fuzzgan/networks, fuzzgan/oracle, fuzzgan/reading, fuzzgan/steps, stages/calibrate.py,
      stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results/train_target.json', 'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/calibrate.json']
  warm_start:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.warm_start ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, '${item.subject}.gan',
      '${item.subject}.split', '${item.subject}.warm_start', seed]
    deps: [fuzzgan/core, fuzzgan/data, fuzzgan/domains/operations.py, fuzzgan/networks/backbone.py,
      fuzzgan/networks/blocks.py, fuzzgan/networks/weights.py, fuzzgan/searches/gan, fuzzgan/steps/inputs.py,
      fuzzgan/steps/job.py, fuzzgan/steps/machine.py, fuzzgan/steps/warm_start.py, fuzzgan/training,
      stages/runner.py, stages/warm_start.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json']
    outs: ['artifacts/${item.subject}-${item.budget}/results/warm_start.json', 'artifacts/${item.subject}-${item.budget}/weights/clean_discriminator.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors']
  train_refereed:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.train_refereed ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, lambda1,
      lambda2, '${item.subject}.coverage', '${item.subject}.refereed', '${item.subject}.split',
      seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle/distances.py, fuzzgan/oracle/judge.py, fuzzgan/oracle/neighbourhood.py,
      fuzzgan/oracle/networks.py, fuzzgan/oracle/supplied.py, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
      fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps/inputs.py, fuzzgan/steps/job.py,
      fuzzgan/steps/judges.py, fuzzgan/steps/machine.py, fuzzgan/steps/models.py, fuzzgan/steps/train_refereed.py,
      fuzzgan/steps/warm_start.py, fuzzgan/training, stages/runner.py, stages/train_refereed.py,
      artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json', 'artifacts/${item.subject}-${item.budget}/results/calibrate.json',
      'artifacts/${item.subject}-${item.budget}/weights/clean_discriminator.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/train_refereed.json', 'artifacts/${item.subject}-${item.budget}/weights/ranges.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/refereed.safetensors']
  fuzz:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
      variant: [refereed, paper]
    cmd: python -m stages.fuzz ${item.subject} ${item.budget} ${item.variant}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.coverage', '${item.subject}.fuzz',
      '${item.subject}.samples', '${item.subject}.split', '${item.subject}.validity', seed]
    deps: [fuzzgan/checking, fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data,
      fuzzgan/domains, fuzzgan/find.py, fuzzgan/layouts, fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/inputs.py,
      fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py, fuzzgan/reading, fuzzgan/scoring,
      fuzzgan/searches/conditions, fuzzgan/searches/gan, fuzzgan/searches/hinges.py, fuzzgan/searches/refereed,
      fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites, fuzzgan/training, stages/fuzz.py,
      stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results/calibrate.json', 'artifacts/${item.subject}-${item.budget}/results/train_${item.variant}.json',
      'artifacts/${item.subject}-${item.budget}/results/train_target.json', 'artifacts/${item.subject}-${item.budget}/weights/${item.variant}.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/auditor.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/ranges.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/samples/ours/${item.variant}.safetensors',
      'artifacts/${item.subject}-${item.budget}/suite-${item.variant}']
  train_paper:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.train_paper ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, lambda1,
      lambda2, '${item.subject}.gan', '${item.subject}.paper', '${item.subject}.split', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/data, fuzzgan/domains, fuzzgan/networks,
      fuzzgan/oracle/judge.py, fuzzgan/oracle/networks.py, fuzzgan/oracle/oracle.py, fuzzgan/paper/method.py,
      fuzzgan/paper/snapshots.py, fuzzgan/scoring/samples.py, fuzzgan/searches/gan, fuzzgan/searches/search.py,
      fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/machine.py, fuzzgan/steps/models.py,
      fuzzgan/steps/warm_start.py, fuzzgan/training, stages/runner.py, stages/train_paper.py,
      artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json', 'artifacts/${item.subject}-${item.budget}/weights/clean_discriminator.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/train_paper.json', 'artifacts/${item.subject}-${item.budget}/snapshots.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/paper.safetensors']
  baselines:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.baselines ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.baselines', '${item.subject}.coverage',
      '${item.subject}.samples', '${item.subject}.seeds', '${item.subject}.split', '${item.subject}.validity',
      seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/comparison.py, fuzzgan/scoring, fuzzgan/searches/baselines,
      fuzzgan/searches/hinges.py, fuzzgan/searches/search.py, fuzzgan/steps, stages/baselines.py,
      stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results/calibrate.json', 'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/baselines.json', 'artifacts/${item.subject}-${item.budget}/samples/baselines']
  edit_real:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.edit_real ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.samples', '${item.subject}.seeds',
      '${item.subject}.split', '${item.subject}.validity', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/comparison.py, fuzzgan/scoring, fuzzgan/searches/gan,
      fuzzgan/searches/hinges.py, fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps,
      fuzzgan/training, stages/edit_real.py, stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results/calibrate.json', 'artifacts/${item.subject}-${item.budget}/results/train_refereed.json',
      'artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/refereed.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/samples/ours/edit_real.safetensors']
  train_witnesses:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.train_witnesses ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, '${item.subject}.split',
      '${item.subject}.witnesses', seed]
    deps: [fuzzgan/classifiers/classifier.py, fuzzgan/classifiers/white_box.py, fuzzgan/core,
      fuzzgan/data, fuzzgan/networks/blocks.py, fuzzgan/networks/peers.py, fuzzgan/networks/weights.py,
      fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/machine.py, fuzzgan/training,
      stages/runner.py, stages/train_witnesses.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json']
    outs: ['artifacts/${item.subject}-${item.budget}/results/train_witnesses.json', 'artifacts/${item.subject}-${item.budget}/weights/witnesses']
  error_rate:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.error_rate ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.coverage', '${item.subject}.split',
      '${item.subject}.validity', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/inputs.py, fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py,
      fuzzgan/scoring, fuzzgan/searches/gan, fuzzgan/searches/hinges.py, fuzzgan/searches/refereed,
      fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites, fuzzgan/training, stages/error_rate.py,
      stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results/calibrate.json', 'artifacts/${item.subject}-${item.budget}/samples',
      'artifacts/${item.subject}-${item.budget}/snapshots.safetensors', 'artifacts/${item.subject}-${item.budget}/suite-paper',
      'artifacts/${item.subject}-${item.budget}/suite-refereed', 'artifacts/${item.subject}-${item.budget}/weights/auditor.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/witnesses']
    outs: ['artifacts/${item.subject}-${item.budget}/results/error_rate.json']
  inception_score:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
      variant: [ours, baselines]
    cmd: python -m stages.inception_score ${item.subject} ${item.budget} ${item.variant}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.inception_score', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/inception.py, fuzzgan/paper/inputs.py,
      fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py, fuzzgan/scoring, fuzzgan/searches/gan,
      fuzzgan/searches/hinges.py, fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps,
      fuzzgan/suites, fuzzgan/training, stages/inception_score.py, stages/runner.py, artifacts/checked.json,
      'artifacts/${item.subject}-${item.budget}/samples/${item.variant}']
    outs: ['artifacts/${item.subject}-${item.budget}/results/inception_score-${item.variant}.json']
  study:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.study ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.split', '${item.subject}.study', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/inputs.py, fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py,
      fuzzgan/paper/study, fuzzgan/report, fuzzgan/scoring, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
      fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites,
      fuzzgan/training, stages/runner.py, stages/study.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/suite-paper', 'artifacts/${item.subject}-${item.budget}/suite-refereed']
    outs:
    - artifacts/${item.subject}-${item.budget}/study.json
    - reports/${item.subject}-${item.budget}/study.html: {cache: false}
  answers:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.answers ${item.subject} ${item.budget}
    params: [subjects]
    deps: [fuzzgan/core, fuzzgan/data, fuzzgan/paper/study, fuzzgan/steps, stages/answers.py,
      stages/runner.py, artifacts/checked.json, answers, 'artifacts/${item.subject}-${item.budget}/study.json']
    outs: ['artifacts/${item.subject}-${item.budget}/results/answers.json']
  detector:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.detector ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.detector', '${item.subject}.split',
      seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/inputs.py, fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py,
      fuzzgan/paper/study, fuzzgan/scoring, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
      fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites,
      fuzzgan/training, stages/detector.py, stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/suite-paper', 'artifacts/${item.subject}-${item.budget}/suite-refereed',
      'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/detector.json']
  enhancement:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.enhancement ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.coverage', '${item.subject}.enhancement',
      '${item.subject}.fuzz', '${item.subject}.split', '${item.subject}.validity', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/find.py, fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/enhancement.py, fuzzgan/paper/growth.py,
      fuzzgan/paper/inputs.py, fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py, fuzzgan/scoring,
      fuzzgan/searches/gan, fuzzgan/searches/hinges.py, fuzzgan/searches/refereed, fuzzgan/searches/search.py,
      fuzzgan/steps, fuzzgan/suites, fuzzgan/training, stages/enhancement.py, stages/runner.py,
      artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json', 'artifacts/${item.subject}-${item.budget}/results/calibrate.json',
      'artifacts/${item.subject}-${item.budget}/results/train_paper.json', 'artifacts/${item.subject}-${item.budget}/results/train_refereed.json',
      'artifacts/${item.subject}-${item.budget}/weights/clean_generator.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/paper.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/referee.safetensors', 'artifacts/${item.subject}-${item.budget}/weights/refereed.safetensors',
      'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/enhancement.json']
  retrain:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
      variant: [ours, baselines]
    cmd: python -m stages.retrain ${item.subject} ${item.budget} ${item.variant}
    params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, '${item.subject}.retrain',
      '${item.subject}.split', seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle/distances.py, fuzzgan/oracle/judge.py, fuzzgan/oracle/neighbourhood.py,
      fuzzgan/oracle/networks.py, fuzzgan/oracle/oracle.py, fuzzgan/oracle/supplied.py, fuzzgan/paper/inputs.py,
      fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py, fuzzgan/scoring/samples.py, fuzzgan/searches/gan,
      fuzzgan/searches/hinges.py, fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps/found.py,
      fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/judges.py, fuzzgan/steps/machine.py,
      fuzzgan/steps/models.py, fuzzgan/steps/searches.py, fuzzgan/steps/warm_start.py, fuzzgan/suites/suite.py,
      fuzzgan/training, stages/retrain.py, stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/samples/${item.variant}', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/retrain-${item.variant}.json',
      'artifacts/${item.subject}-${item.budget}/retrained/${item.variant}']
  repair:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.repair ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.repair', '${item.subject}.split',
      seed]
    deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
      fuzzgan/networks, fuzzgan/oracle, fuzzgan/paper/inputs.py, fuzzgan/paper/method.py, fuzzgan/paper/retraining.py,
      fuzzgan/paper/snapshots.py, fuzzgan/scoring, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
      fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites,
      fuzzgan/training, stages/repair.py, stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results/retrain-baselines.json', 'artifacts/${item.subject}-${item.budget}/results/retrain-ours.json',
      'artifacts/${item.subject}-${item.budget}/retrained', 'artifacts/${item.subject}-${item.budget}/samples',
      'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/repair.json']
  closed_loop:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.closed_loop ${item.subject} ${item.budget}
    params: [cpu_bfloat16, cuda, device, '${item.subject}.closed_loop', '${item.subject}.split',
      own_defaults, seed]
    deps: [fuzzgan/checking, fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data,
      fuzzgan/domains, fuzzgan/downloads, fuzzgan/find.py, fuzzgan/layouts, fuzzgan/networks,
      fuzzgan/oracle, fuzzgan/paper/retraining.py, fuzzgan/params.py, fuzzgan/reading, fuzzgan/repair,
      fuzzgan/scoring, fuzzgan/searches/conditions, fuzzgan/searches/gan, fuzzgan/searches/refereed,
      fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites, fuzzgan/training, stages/closed_loop.py,
      stages/runner.py, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/suite-refereed', 'artifacts/${item.subject}-${item.budget}/weights/target.safetensors']
    outs: ['artifacts/${item.subject}-${item.budget}/results/closed_loop.json', 'artifacts/${item.subject}-${item.budget}/weights/repaired.safetensors']
  report:
    matrix:
      subject: ${subjects}
      budget: ['${budget}']
    cmd: python -m stages.report ${item.subject} ${item.budget}
    params: ['${item.subject}', seed]
    deps: [fuzzgan, stages, artifacts/checked.json, 'artifacts/${item.subject}-${item.budget}/data.json',
      'artifacts/${item.subject}-${item.budget}/results', 'artifacts/${item.subject}-${item.budget}/samples',
      'artifacts/${item.subject}-${item.budget}/snapshots.safetensors', 'artifacts/${item.subject}-${item.budget}/suite-paper',
      'artifacts/${item.subject}-${item.budget}/suite-refereed']
    outs:
    - reports/.findings/${item.subject}-${item.budget}.md: {cache: false}
    - reports/${item.subject}-${item.budget}/README.md: {cache: false}
    - reports/${item.subject}-${item.budget}/faults.html: {cache: false}
    - reports/${item.subject}-${item.budget}/figures: {cache: false}
    plots:
    - reports/${item.subject}-${item.budget}/coverage.csv: {cache: false, x: tests, y: refereed}
    metrics:
    - reports/${item.subject}-${item.budget}/metrics.json: {cache: false}
  summary:
    cmd: python -m stages.summary
    params: [subjects, own, budget]
    deps: [fuzzgan, stages, reports/.findings]
    outs:
    - reports/README.md: {cache: false}
  own_inspect:
    foreach: ${own}
    do:
      cmd: python -m stages.inspect ${key} ${budget}
      params: [cpu_bfloat16, cuda, device, seed]
      deps: [fuzzgan, stages, artifacts/checked.json]
      outs: ['artifacts/${key}-${budget}/data.json', 'artifacts/${key}-${budget}/models', 'artifacts/${key}-${budget}/results/inspect.json',
        'artifacts/${key}-${budget}/settings']
      always_changed: true
  own_referee:
    foreach: ${own}
    do:
      cmd: python -m stages.train_judge ${key} ${budget} referee
      params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, seed]
      deps: [fuzzgan/core, fuzzgan/data, fuzzgan/domains, fuzzgan/networks, fuzzgan/oracle/networks.py,
        fuzzgan/oracle/training.py, fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/machine.py,
        fuzzgan/steps/train_judge.py, fuzzgan/training, stages/runner.py, stages/train_judge.py,
        artifacts/checked.json, 'artifacts/${key}-${budget}/data.json', 'artifacts/${key}-${budget}/results/inspect.json',
        'artifacts/${key}-${budget}/settings/referee.json']
      outs: ['artifacts/${key}-${budget}/results/train_judge-referee.json', 'artifacts/${key}-${budget}/weights/referee.safetensors']
  own_calibrate:
    foreach: ${own}
    do:
      cmd: python -m stages.calibrate ${key} ${budget}
      params: [cpu_bfloat16, cuda, device, seed]
      deps: [fuzzgan/checking, fuzzgan/classifiers, fuzzgan/core, fuzzgan/data, fuzzgan/domains,
        fuzzgan/layouts, fuzzgan/networks, fuzzgan/oracle, fuzzgan/reading, fuzzgan/steps, stages/calibrate.py,
        stages/runner.py, artifacts/checked.json, 'artifacts/${key}-${budget}/data.json', 'artifacts/${key}-${budget}/models',
        'artifacts/${key}-${budget}/results/inspect.json', 'artifacts/${key}-${budget}/settings/oracle.json',
        'artifacts/${key}-${budget}/settings/validity.json', 'artifacts/${key}-${budget}/weights/referee.safetensors']
      outs: ['artifacts/${key}-${budget}/results/calibrate.json', 'artifacts/${key}-${budget}/weights/oracle.safetensors']
  own_auditor:
    foreach: ${own}
    do:
      cmd: python -m stages.train_judge ${key} ${budget} auditor
      params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, seed]
      deps: [fuzzgan/core, fuzzgan/data, fuzzgan/domains, fuzzgan/networks, fuzzgan/oracle/networks.py,
        fuzzgan/oracle/training.py, fuzzgan/steps/inputs.py, fuzzgan/steps/job.py, fuzzgan/steps/machine.py,
        fuzzgan/steps/train_judge.py, fuzzgan/training, stages/runner.py, stages/train_judge.py,
        artifacts/checked.json, 'artifacts/${key}-${budget}/data.json', 'artifacts/${key}-${budget}/results/inspect.json',
        'artifacts/${key}-${budget}/settings/auditor.json']
      outs: ['artifacts/${key}-${budget}/results/train_judge-auditor.json', 'artifacts/${key}-${budget}/weights/auditor.safetensors']
  own_warm_start:
    foreach: ${own}
    do:
      cmd: python -m stages.warm_start ${key} ${budget}
      params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, seed]
      deps: [fuzzgan/core, fuzzgan/data, fuzzgan/domains/operations.py, fuzzgan/networks/backbone.py,
        fuzzgan/networks/blocks.py, fuzzgan/networks/weights.py, fuzzgan/searches/gan, fuzzgan/steps/inputs.py,
        fuzzgan/steps/job.py, fuzzgan/steps/machine.py, fuzzgan/steps/warm_start.py, fuzzgan/training,
        stages/runner.py, stages/warm_start.py, artifacts/checked.json, 'artifacts/${key}-${budget}/data.json',
        'artifacts/${key}-${budget}/results/inspect.json', 'artifacts/${key}-${budget}/settings/gan.json',
        'artifacts/${key}-${budget}/settings/warm_start.json']
      outs: ['artifacts/${key}-${budget}/results/warm_start.json', 'artifacts/${key}-${budget}/weights/clean_discriminator.safetensors',
        'artifacts/${key}-${budget}/weights/clean_generator.safetensors']
  own_train_refereed:
    foreach: ${own}
    do:
      cmd: python -m stages.train_refereed ${key} ${budget}
      params: [cpu_bfloat16, cuda, device, distributed.nodes, distributed.processes, lambda1,
        lambda2, seed]
      deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
        fuzzgan/networks, fuzzgan/oracle/distances.py, fuzzgan/oracle/judge.py, fuzzgan/oracle/neighbourhood.py,
        fuzzgan/oracle/networks.py, fuzzgan/oracle/supplied.py, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
        fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps/inputs.py, fuzzgan/steps/job.py,
        fuzzgan/steps/judges.py, fuzzgan/steps/machine.py, fuzzgan/steps/models.py, fuzzgan/steps/train_refereed.py,
        fuzzgan/steps/warm_start.py, fuzzgan/training, stages/runner.py, stages/train_refereed.py,
        artifacts/checked.json, 'artifacts/${key}-${budget}/data.json', 'artifacts/${key}-${budget}/models',
        'artifacts/${key}-${budget}/results/calibrate.json', 'artifacts/${key}-${budget}/results/inspect.json',
        'artifacts/${key}-${budget}/settings/coverage.json', 'artifacts/${key}-${budget}/settings/refereed.json',
        'artifacts/${key}-${budget}/weights/clean_discriminator.safetensors', 'artifacts/${key}-${budget}/weights/clean_generator.safetensors',
        'artifacts/${key}-${budget}/weights/referee.safetensors']
      outs: ['artifacts/${key}-${budget}/results/train_refereed.json', 'artifacts/${key}-${budget}/weights/ranges.safetensors',
        'artifacts/${key}-${budget}/weights/refereed.safetensors']
  own_fuzz:
    foreach: ${own}
    do:
      cmd: python -m stages.fuzz ${key} ${budget} refereed
      params: [cpu_bfloat16, cuda, device, seed]
      deps: [fuzzgan/checking, fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data,
        fuzzgan/domains, fuzzgan/find.py, fuzzgan/layouts, fuzzgan/networks, fuzzgan/oracle,
        fuzzgan/paper/inputs.py, fuzzgan/paper/method.py, fuzzgan/paper/snapshots.py, fuzzgan/reading,
        fuzzgan/scoring, fuzzgan/searches/conditions, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
        fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites,
        fuzzgan/training, stages/fuzz.py, stages/runner.py, artifacts/checked.json, 'artifacts/${key}-${budget}/data.json',
        'artifacts/${key}-${budget}/models', 'artifacts/${key}-${budget}/results/calibrate.json',
        'artifacts/${key}-${budget}/results/inspect.json', 'artifacts/${key}-${budget}/results/train_refereed.json',
        'artifacts/${key}-${budget}/settings/conditions.json', 'artifacts/${key}-${budget}/settings/coverage.json',
        'artifacts/${key}-${budget}/settings/fuzz.json', 'artifacts/${key}-${budget}/settings/oracle.json',
        'artifacts/${key}-${budget}/settings/samples.json', 'artifacts/${key}-${budget}/settings/validity.json',
        'artifacts/${key}-${budget}/weights/auditor.safetensors', 'artifacts/${key}-${budget}/weights/clean_generator.safetensors',
        'artifacts/${key}-${budget}/weights/oracle.safetensors', 'artifacts/${key}-${budget}/weights/ranges.safetensors',
        'artifacts/${key}-${budget}/weights/referee.safetensors', 'artifacts/${key}-${budget}/weights/refereed.safetensors']
      outs: ['artifacts/${key}-${budget}/results/conditions.json', 'artifacts/${key}-${budget}/samples/ours/refereed.safetensors',
        'artifacts/${key}-${budget}/suite-refereed']
  own_audit:
    foreach: ${own}
    do:
      cmd: python -m stages.audit ${key} ${budget}
      params: [cpu_bfloat16, cuda, device, seed]
      deps: [fuzzgan/classifiers, fuzzgan/core, fuzzgan/coverage, fuzzgan/data, fuzzgan/domains,
        fuzzgan/networks, fuzzgan/oracle, fuzzgan/scoring, fuzzgan/searches/gan, fuzzgan/searches/hinges.py,
        fuzzgan/searches/refereed, fuzzgan/searches/search.py, fuzzgan/steps, fuzzgan/suites,
        fuzzgan/training, stages/audit.py, stages/runner.py, artifacts/checked.json, 'artifacts/${key}-${budget}/data.json',
        'artifacts/${key}-${budget}/models', 'artifacts/${key}-${budget}/results/calibrate.json',
        'artifacts/${key}-${budget}/results/inspect.json', 'artifacts/${key}-${budget}/samples/ours/refereed.safetensors',
        'artifacts/${key}-${budget}/settings/coverage.json', 'artifacts/${key}-${budget}/settings/validity.json',
        'artifacts/${key}-${budget}/suite-refereed', 'artifacts/${key}-${budget}/weights/auditor.safetensors',
        'artifacts/${key}-${budget}/weights/ranges.safetensors', 'artifacts/${key}-${budget}/weights/referee.safetensors']
      outs: ['artifacts/${key}-${budget}/results/audit.json']
  own_report:
    foreach: ${own}
    do:
      cmd: python -m stages.run_report ${key} ${budget}
      deps: [fuzzgan, stages, artifacts/checked.json, 'artifacts/${key}-${budget}/data.json',
        'artifacts/${key}-${budget}/results/audit.json', 'artifacts/${key}-${budget}/results/calibrate.json',
        'artifacts/${key}-${budget}/results/conditions.json', 'artifacts/${key}-${budget}/results/inspect.json',
        'artifacts/${key}-${budget}/settings/auditor.json', 'artifacts/${key}-${budget}/settings/referee.json',
        'artifacts/${key}-${budget}/suite-refereed']
      outs:
      - reports/${key}-${budget}/README.md: {cache: false}
      - reports/${key}-${budget}/already_wrong.csv: {cache: false}
      - reports/${key}-${budget}/audit.csv: {cache: false}
      - reports/${key}-${budget}/copies.csv: {cache: false}
      - reports/${key}-${budget}/faults.html: {cache: false}
      - reports/${key}-${budget}/figures: {cache: false}
      - reports/.findings/${key}-${budget}.md: {cache: false}
      metrics:
      - reports/${key}-${budget}/metrics.json: {cache: false}
