# Generated: python -m deployments.catalogue > prefect.yaml
name: landbruget
pull: []
deployments:
- name: weekly
  entrypoint: flows.unified.unified
  description: Fetch the weekly sources and any other that is due, build gold, and
    upload.
  parameters:
    refresh_weekly: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules:
  - cron: 0 2 * * 1
    timezone: UTC
- name: weekly
  entrypoint: flows.sources.chr
  description: Fetch chr, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules:
  - cron: 0 2 * * 6
    timezone: UTC
- name: weekly
  entrypoint: flows.sources.svineflytning
  description: Fetch svineflytning, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules:
  - cron: 0 2 * * 0
    timezone: UTC
- name: on-demand
  entrypoint: flows.drive.drive
  description: Load the folder's new files, build gold, and upload. The event landbruget.files.arrived
    starts it.
  parameters: {}
  concurrency_limit: null
  work_pool:
    name: landbruget
  schedules: []
  triggers:
  - type: event
    expect:
    - landbruget.files.arrived
    parameters:
      path: '{{ (event.payload.path or event.payload.id or '''') | string }}'
- name: poll
  entrypoint: flows.drive.drive
  description: Look for new files on a schedule, where no `landbruget serve` watches
    the folder.
  parameters: {}
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules:
  - cron: '*/15 * * * *'
    timezone: UTC
- name: daily
  entrypoint: flows.air.air
  description: Fetch North Macedonia's air quality and build gold.
  parameters: {}
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules:
  - cron: 0 2 * * *
    timezone: UTC
- name: on-demand
  entrypoint: flows.charities.charities
  description: Evaluate the listed charities, export, and upload.
  parameters: {}
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: manual
  entrypoint: flows.upload.upload
  description: Upload the public tables as they are now.
  parameters: {}
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.afforestation
  description: Fetch afforestation now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.bnbo
  description: Fetch bnbo now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.boreholes
  description: Fetch boreholes now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.buildings
  description: Fetch buildings now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.cadastre
  description: Fetch cadastre now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.chr
  description: Fetch chr now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.climate
  description: Fetch climate now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.companies
  description: Fetch companies now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.dagi
  description: Fetch dagi now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.environmental_permits
  description: Fetch environmental_permits now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.farm_analyses
  description: Fetch farm_analyses now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.field_blocks
  description: Fetch field_blocks now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.fields
  description: Fetch fields now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.groundwater_pesticides
  description: Fetch groundwater_pesticides now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.groundwater_zones
  description: Fetch groundwater_zones now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.organic_areas
  description: Fetch organic_areas now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.pesticide_dataset
  description: Fetch pesticide_dataset now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.pesticide_products
  description: Fetch pesticide_products now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.playgrounds
  description: Fetch playgrounds now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.small_biotopes
  description: Fetch small_biotopes now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.soil_types
  description: Fetch soil_types now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.spf_health
  description: Fetch spf_health now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.statistics
  description: Fetch statistics now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.subsidy_commitments
  description: Fetch subsidy_commitments now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.surface_water_chemistry
  description: Fetch surface_water_chemistry now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.svineflytning
  description: Fetch svineflytning now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.water_projects
  description: Fetch water_projects now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.water_typology
  description: Fetch water_typology now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.wetlands
  description: Fetch wetlands now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.work_inspections
  description: Fetch work_inspections now, build gold, and upload.
  parameters:
    refresh: true
  concurrency_limit: 1
  work_pool:
    name: landbruget
  schedules: []
