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
  work_pool:
    name: landbruget
  schedules:
  - cron: 0 2 * * 1
    timezone: UTC
- name: manual
  entrypoint: flows.upload.upload
  description: Upload the public tables as they are now.
  parameters: {}
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.bnbo
  description: Fetch bnbo now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.cadastre
  description: Fetch cadastre now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.dagi
  description: Fetch dagi now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.fields
  description: Fetch fields now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.soil_types
  description: Fetch soil_types now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.water_projects
  description: Fetch water_projects now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
- name: refresh
  entrypoint: flows.sources.wetlands
  description: Fetch wetlands now, build gold, and upload.
  parameters:
    refresh: true
  work_pool:
    name: landbruget
  schedules: []
